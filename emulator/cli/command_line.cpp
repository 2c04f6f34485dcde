#include "cli/command_line.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>
#include <new>

#include "cli/commands.hpp"
#include "cli/manual.hpp"
#include "cli/output.hpp"
#include "cli/processes.hpp"
#include "cli/spelling.hpp"
#include "cli/streams.hpp"
#include "cli/watchdog.hpp"
#include "report/run_report.hpp"
#include "sim/error.hpp"
#include "sim/names.hpp"

namespace weft::cli {
namespace {

constexpr int refused_status = 125;

using Words = std::vector<std::string>;

/// Moves the operands out of `words`. CLI11 would read meaning into a program's own arguments.
Words take_operands(const Syntax& syntax, Words& words) {
  Words options, operands;
  bool options_ended = false;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (options_ended || word->size() < 2 || !word->starts_with('-')) {
      operands.push_back(*word);
      options_ended |= syntax.ends_with_program;
    } else if (*word == "--") {
      options_ended = true;
    } else {
      *word = own_spelling(syntax, *word);
      const std::string name = word->substr(0, word->starts_with("--") ? word->find('=') : 2);
      const Option* option = find_option(syntax, name);
      options.push_back(*word);
      if (option != nullptr && !option->placeholder.empty() && name == *word &&
          word + 1 != words.end())
        options.push_back(*++word);
    }
  }
  words = options;
  return operands;
}

void declare(CLI::App& app, const Option& option) {
  const auto take = [&option](const std::string& value) {
    try {
      option.take(value);
    } catch (const sim::InputError& error) {
      throw sim::InputError(
          fmt::format("{}: {}", sim::split(option.names, ',').back(), error.what()));
    }
  };
  if (option.placeholder.empty()) {
    app.add_flag_callback(
        option.names, [take] { take(""); }, option.help);
    return;
  }
  app.add_option(option.names, CLI::callback_t([take](const CLI::results_t& values) {
                   std::ranges::for_each(values, take);
                   return true;
                 }),
                 option.help)
      ->type_name(option.placeholder)
      ->multi_option_policy(option.repeats ? CLI::MultiOptionPolicy::TakeAll
                                           : CLI::MultiOptionPolicy::TakeLast);
}

int run_one(Command& command, const Syntax& syntax, Words words) {
  const Words operands = take_operands(syntax, words);
  CLI::App app(syntax.summary, "weft " + syntax.name);
  for (const Option& option : syntax.options) declare(app, option);
  app.footer(fmt::format("Examples:\n  {}", fmt::join(syntax.examples, "\n  ")));
  try {
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    std::string help = app.help();
    help.insert(help.find("[OPTIONS]") + sizeof "[OPTIONS]" - 1, " " + syntax.operands);
    print(help);
    return 0;
  }
  if (syntax.operands.empty() && !operands.empty())
    throw sim::InputError(fmt::format("'weft {}' takes only options, not '{}'{}", syntax.name,
                                      operands.front(),
                                      advice_on_operand(syntax, operands.front())));
  if (!syntax.operands.empty() && !syntax.operands.starts_with('[') && operands.empty())
    throw sim::InputError(fmt::format("usage: weft {} [OPTIONS] {}", syntax.name, syntax.operands));
  return command.run(operands);
}

std::optional<std::string> text_about_weft(const std::string& word,
                                           const std::vector<Syntax>& commands,
                                           const machine::Home& home) {
  if (word == "--version" || word == "-V" || word == "version") return "weft " WEFT_VERSION "\n";
  if (word == "--help" || word == "-h" || word == "help") return overview(commands);
  if (word == "--man") return manual_page(commands, WEFT_VERSION);
  if (word == "--completion") return bash_completion(commands, home);
  return std::nullopt;
}

int dispatch(Words words, const machine::Home& home, sim::Cluster& cluster) {
  const auto commands = all_commands();
  std::vector<Syntax> syntaxes;
  Words names;
  for (const auto& command : commands)
    names.push_back(syntaxes.emplace_back(command->syntax()).name);

  if (words.empty()) {
    std::fputs(overview(syntaxes).c_str(), stderr);
    return refused_status;
  }
  if (words.front() == "help" && words.size() > 1) words = {words[1], "--help"};
  if (const std::optional<std::string> text = text_about_weft(words.front(), syntaxes, home)) {
    print(*text);
    return 0;
  }
  if (words.front().starts_with("-n") || words.front().find('/') != std::string::npos) {
    throw sim::InputError(
        fmt::format("a command comes first; did you mean 'weft run {}'?", fmt::join(words, " ")));
  }
  const std::size_t index = sim::find_name("command", words.front(), names);
  if (!cluster.is_first() && !commands[index]->spreads()) return 0;
  commands[index]->settle(home, cluster);
  return run_one(*commands[index], syntaxes[index], {words.begin() + 1, words.end()});
}

void prepare_process() {
  std::signal(SIGPIPE, SIG_IGN);  // A closed pipe or a size limit is then an error like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  make_output_stoppable();
  rlimit files{};  // Every node may have files open.
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace

int run_command_line(int argc, const char* const* argv, const machine::Home& home) {
  prepare_process();
  sim::Cluster cluster;
  std::string problem;
  try {
    cluster = join_processes(home);
    const int status = dispatch({argv + 1, argv + argc}, home, cluster);
    flush_output();
    cluster.finish();
    return status == 0 && output_was_dropped() ? stop_status() : status;
  } catch (const std::bad_alloc&) {
    problem = "the host is out of memory";
  } catch (const std::exception& error) {
    problem = error.what();
  }
  std::fflush(stdout);
  std::fputs(report::as_diagnostic(problem).c_str(), stderr);
  cluster.fail(problem);
  return refused_status;
}

}  // namespace weft::cli
