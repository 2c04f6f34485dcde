#include "machine/jobs/job_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "machine/node_list.hpp"
#include "machine/yaml.hpp"
#include "sim/error.hpp"
#include "sim/names.hpp"
#include "sim/parameters.hpp"

namespace weft::machine {
namespace {

// A packet carries its job's number in 16 bits.
constexpr std::size_t most_jobs = 50'000, longest_name = 64;
constexpr std::uint64_t most_nodes = 1U << allocation::most_dimensions;

class JobReader {
 public:
  JobReader(const Path& path, unsigned dimension)
      : path_(path), yaml_(path, "job file"), dimension_(dimension) {}

  JobFile read() {
    JobFile file{{"best", {dimension_}}, {}};
    std::vector<std::string> failed;
    std::string jobs;
    sim::Parameters keys;
    keys.choice("strategy", file.policy.strategy, allocation::strategy_names(), "");
    keys.list("failed", failed, "", "");
    keys.text("jobs", jobs, "", "");
    if (!yaml_.root().IsNull()) {
      for_each_key(
          yaml_.root(), keys,
          [&](const sim::Parameter& key, const YAML::Node& value, const std::string& place) {
            if (key.key == "jobs") return read_jobs(value, place, file.jobs);
            set(key, value, place);
            if (key.key == "failed" && !failed.empty()) {
              file.policy.settings.failed_nodes = parse_node_list(
                  fmt::to_string(fmt::join(failed, ",")), 1U << dimension_, place + ": failed");
            }
          });
    }
    if (file.jobs.empty())
      throw sim::InputError(
          fmt::format("{}: there are no jobs; list them under 'jobs:'", path_.string()));
    return file;
  }

 private:
  [[noreturn]] static void refuse(const std::string& place, const std::string& cause) {
    throw sim::InputError(fmt::format("{}: {}", place, cause));
  }

  template <class Visit>
  void for_each_key(const YAML::Node& map, const sim::Parameters& keys, Visit visit) const {
    if (!map.IsMap())
      refuse(yaml_.place(map),
             "expected lines of the form 'key: value', with a space after the colon");
    std::map<const sim::Parameter*, std::string> places;
    for (const auto& entry : map) {
      const std::string place = yaml_.place(entry.first), name = yaml_.text(entry.first);
      const sim::Parameter* key = nullptr;
      try {
        key = &keys.find(name);
      } catch (const sim::InputError& error) {
        refuse(place, error.what());
      }
      if (const auto [earlier, is_new] = places.try_emplace(key, place); !is_new)
        refuse(place, fmt::format("{}: it is already set at {}", name, earlier->second));
      visit(*key, entry.second, place);
    }
  }

  void set(const sim::Parameter& key, const YAML::Node& value, const std::string& place) const {
    std::vector<std::string> texts;
    const auto add = [&](const YAML::Node& entry) {
      if (key.key != "env" || !entry.IsMap()) return texts.push_back(yaml_.text(entry));
      for (const auto& variable : entry)
        texts.push_back(assignment(variable.first, variable.second));
    };
    if (key.list != nullptr && value.IsSequence()) {
      for (const auto& entry : value) add(entry);
    } else if (!value.IsNull()) {
      add(value);
    } else if (key.list == nullptr) {
      refuse(place, key.key + ": it needs a value");
    }
    if (key.key == "args" && value.IsScalar() && texts.front().find(' ') != std::string::npos)
      refuse(place, "args: write a list, as in [10, \"two words\"], to show where each one ends");
    try {
      std::ranges::for_each(texts, key.parse);
    } catch (const sim::InputError& error) {
      refuse(place, fmt::format("{}: {}", key.key, error.what()));
    }
  }

  std::string assignment(const YAML::Node& name, const YAML::Node& value) const {
    const std::string text = yaml_.text(name);
    if (text.find('=') != std::string::npos)
      refuse(yaml_.place(name), "env: write NAME: VALUE in a map, or NAME=VALUE in a list");
    return text + '=' + (value.IsNull() ? "" : yaml_.text(value));
  }

  void read_jobs(const YAML::Node& list, const std::string& place, std::vector<Job>& jobs) const {
    if (!list.IsSequence()) refuse(place, "jobs: expected a list, with '- ' before each job");
    if (list.size() > most_jobs)
      refuse(place, fmt::format("jobs: there are more than {}", most_jobs));
    std::map<std::string, std::string> places;
    for (const auto& entry : list) {
      const Job& job = jobs.emplace_back(read_job(entry, jobs.size() + 1));
      if (const auto [earlier, is_new] = places.try_emplace(job.name, job.place); !is_new)
        refuse(job.place,
               fmt::format("the name '{}' is repeated: {} has it", job.name, earlier->second));
    }
  }

  Job read_job(const YAML::Node& map, std::size_t number) const {
    Job job;
    job.name = fmt::format("job{}", number);
    job.place = yaml_.place(map);
    std::string program, size_place;
    std::optional<std::uint32_t> dimension, nodes;
    sim::Parameters keys;
    keys.text("name", job.name, "", "");
    keys.text("program", program, "", "");
    keys.list("args", job.workload.arguments, "", "");
    keys.list("env", job.workload.environment, "", "");
    keys.quantity("dimension", dimension, sim::Unit::count, {0, most_nodes}, "");
    keys.quantity("nodes", nodes, sim::Unit::count, {1, most_nodes}, "");
    keys.quantity("arrival", job.arrival, sim::Unit::picoseconds, {0, 1000 * 3600 * sim::second},
                  "");
    keys.quantity("time_limit", job.time_limit, sim::Unit::picoseconds, {1, sim::end_of_time}, "");
    for_each_key(map, keys,
                 [&](const sim::Parameter& key, const YAML::Node& value, const std::string& place) {
                   set(key, value, place);
                   if (key.key == "dimension" || key.key == "nodes") size_place = place;
                 });

    const auto is_control = [](unsigned char letter) { return letter < ' '; };
    if (job.name.empty() || job.name.size() > longest_name ||
        std::ranges::any_of(job.name, is_control))
      refuse(job.place, fmt::format("a name is 1 to {} letters, on one line", longest_name));
    if (program.empty()) refuse(job.place, fmt::format("'{}' needs a program", job.name));
    if (dimension.has_value() == nodes.has_value())
      refuse(job.place, fmt::format("'{}' needs its size, as either dimension or nodes", job.name));
    job.workload.program = path_.parent_path() / program;
    job.dimension = dimension ? *dimension : allocation::dimension_for(*nodes);
    if (job.dimension > dimension_) {
      refuse(
          size_place,
          fmt::format(
              "'{}' is larger than the machine, which has {} nodes (dimension {}); -n resizes it",
              job.name, 1U << dimension_, dimension_));
    }
    if (nodes && !std::has_single_bit(*nodes)) {
      refuse(size_place, fmt::format("nodes: a subcube has a power of 2, such as {} or {}",
                                     std::bit_floor(*nodes), std::bit_ceil(*nodes)));
    }
    return job;
  }

  Path path_;
  YamlFile yaml_;
  unsigned dimension_;
};

}  // namespace

JobFile read_job_file(const Path& path, unsigned dimension) {
  return JobReader(path, dimension).read();
}

}  // namespace weft::machine
