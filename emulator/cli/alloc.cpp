#include <fmt/format.h>

#include <algorithm>

#include "allocation/experiment.hpp"
#include "allocation/workload_log.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/page_output.hpp"
#include "cli/terminal.hpp"
#include "machine/node_list.hpp"
#include "report/allocation_report.hpp"
#include "sim/error.hpp"
#include "sim/names.hpp"

namespace weft::cli {
namespace {

using allocation::Generator;

constexpr std::uint64_t most_requests = 10'000'000;

template <class Field>
Option count_option(std::string names, std::string placeholder, Field& field, sim::Range range,
                    std::string help) {
  return quantity_option<std::uint32_t>(std::move(names), std::move(placeholder), field,
                                        sim::Unit::count, range, std::move(help));
}

template <class Field>
Option seconds_option(std::string names, Field& field, std::string help) {
  return {std::move(names), "TIME", std::move(help), [&field](const std::string& text) {
            field = static_cast<double>(sim::parse_quantity(text, sim::Unit::picoseconds)) / 1e12;
          }};
}

class Alloc final : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax{"alloc",
                  "Compare ways of sharing a hypercube among jobs",
                  "",
                  false,
                  machine_options(),
                  {"weft alloc --dimension 10",
                   "weft alloc --dimension 14 --strategy buddy,best --requests 10000 --csv",
                   "weft alloc --dimension 7 --swf machine.swf --failed 5,77 --compact",
                   "weft alloc --dimension 4 --strategy gray --script requests.txt --json"}};
    syntax.add({text_option("--script", "FILE", script_,
                            "Lines of 'alloc NAME DIMENSION' and 'free NAME'"),
                text_option("--swf", "FILE", log_, "A log in the Standard Workload Format")});
    syntax.add(generator_options());
    syntax.add(format_options(format_));
    syntax.add({page_.option()});
    return syntax;
  }

  int run(const std::vector<std::string>& /*operands*/) override {
    check_options();
    policy_.settings.dimension = *dimension_;
    if (failed_)
      policy_.settings.failed_nodes =
          machine::parse_node_list(*failed_, 1U << *dimension_, "--failed");

    std::vector<Path> in_use;
    if (script_ || log_) in_use.push_back(script_ ? *script_ : *log_);
    page_.open(home(), in_use);

    const report::AllocationStudy study = run_study();
    if (page_.wanted()) page_.write(report::allocation_page(study));
    if (format_ == Format::json) print(report::allocation_json(study).pretty());
    if (format_ == Format::csv) print(report::allocation_sheet(study).csv());
    if (format_ == Format::table) {
      if (script_) print(report::grants_table(study).text() + "\n");
      print(report::allocation_table(study).text());
    }
    flush_output();
    if (study.skipped_records.value_or(0) != 0) {
      fmt::print(
          stderr,
          "weft: skipped {} of the log's records: parts of jobs, or jobs with no time or size\n",
          *study.skipped_records);
    }
    return 0;
  }

 private:
  std::vector<Option> machine_options() {
    return {
        count_option("-d,--dimension", "N", dimension_, {0, allocation::most_dimensions},
                     "The hypercube has 2^N nodes"),
        {"-s,--strategy", "S[,S...]",
         fmt::format("Any of {}; by default, all", fmt::join(allocation::strategy_names(), ", ")),
         [this](const std::string& list) { add_strategies(list); }, true},
        text_option("--failed", "NODES", failed_, "Nodes that no job may have, as in 0,4-7"),
        count_option("--gray-codes", "N", policy_.settings.gray_codes, {1, 1'000'000},
                     "Give multi-gray at most this many codes"),
        count_option("--batch", "N", batch_, {1, most_requests},
                     "Collect this many requests, and place them largest first"),
        flag("--compact", policy_.compact, "Move running jobs to make room for a request")};
  }

  std::vector<Option> generator_options() {
    std::vector<Option> options{
        count_option("--requests", "K", requests_, {1, most_requests},
                     "Generate this many requests (2000)"),
        seconds_option("--duration", generator_.duration, "Generate requests for this long"),
        count_option("--clients", "N", generator_.clients, {1, most_requests},
                     "Each has one request at a time (32)"),
        count_option("--mean-size", "NODES", generator_.mean_size,
                     {1, 1U << allocation::most_dimensions},
                     "Of a request (a sixteenth of the machine)"),
        {"--sizes", "binomial|uniform", "How the requests' dimensions are spread",
         [this](const std::string& name) {
           generator_.sizes = static_cast<Generator::Sizes>(
               sim::find_name("distribution", name, {"binomial", "uniform"}));
         }},
        seconds_option("--mean-holding", generator_.mean_holding, "How long a job runs (100s)"),
        seconds_option("--mean-pause", generator_.mean_pause, "Between a client's jobs (10s)"),
        quantity_option<std::uint64_t>("--seed", "N", generator_.seed, sim::Unit::count, {0, ~0ULL},
                                       "Start the random numbers from this")};
    for (Option& option : options) {
      option.take = [this, name = option.names, take = option.take](const std::string& value) {
        if (name != "--seed") generator_option_ = name;
        take(value);
      };
    }
    return options;
  }

  void add_strategies(const std::string& list) {
    const std::vector<std::string> known = allocation::strategy_names(),
                                   names = sim::split(list, ',');
    if (names.empty())
      throw sim::InputError(fmt::format("name some of {}", fmt::join(known, ", ")));
    for (const std::string& name : names)
      strategies_.push_back(known[sim::find_name("strategy", name, known)]);
  }

  void check_options() const {
    if (!dimension_) throw sim::InputError("give the hypercube's size, as in --dimension 10");
    if (script_ && log_) throw sim::InputError("give only one of --script and --swf");
    if ((script_ || log_) && generator_option_) {
      throw sim::InputError(fmt::format("{} is for generated requests, so it cannot go with {}",
                                        *generator_option_, script_ ? "--script" : "--swf"));
    }
    if (generator_.mean_size && generator_.sizes == Generator::Sizes::uniform)
      throw sim::InputError(
          "--sizes uniform has a mean of its own, so it cannot go with --mean-size");
    if (generator_.mean_size > 1U << *dimension_) {
      throw sim::InputError(fmt::format("--mean-size {} is larger than the machine's {} nodes",
                                        *generator_.mean_size, 1U << *dimension_));
    }
  }

  allocation::Load make_load(report::AllocationStudy& study) {
    if (log_) {
      allocation::WorkloadLog log = allocation::read_workload_log(*log_, *dimension_);
      study.skipped_records = log.skipped;
      return std::move(log.load);
    }
    generator_.requests =
        requests_.value_or(generator_.duration ? most_requests : generator_.requests);
    return generator_.generate(*dimension_);
  }

  report::AllocationStudy run_study() {
    report::AllocationStudy study;
    study.dimension = *dimension_;
    study.failed_nodes = policy_.settings.failed_nodes.size();
    const auto script =
        script_ ? allocation::read_script(*script_, *dimension_) : allocation::Script();
    const auto load = script_ ? allocation::Load() : make_load(study);
    study.names = script.names;
    ProgressLine progress;
    for (const std::string& strategy :
         strategies_.empty() ? allocation::strategy_names() : strategies_) {
      progress.show("at " + strategy);
      policy_.strategy = strategy;
      study.outcomes.push_back(script_ ? allocation::run_script(script, policy_, batch_)
                                       : allocation::run_load(load, policy_, batch_));
    }
    return study;
  }

  std::optional<unsigned> dimension_;
  std::vector<std::string> strategies_;
  std::optional<std::string> failed_;
  allocation::Policy policy_;
  std::uint32_t batch_ = 1;
  std::optional<Path> script_, log_;
  Generator generator_;
  std::optional<std::uint32_t> requests_;
  std::optional<std::string> generator_option_;  ///< One that was given.
  Format format_ = Format::table;
  PageOutput page_;
};

}  // namespace

std::unique_ptr<Command> alloc_command() { return std::make_unique<Alloc>(); }

}  // namespace weft::cli
