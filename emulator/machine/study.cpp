#include "machine/study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <thread>

#include "sim/names.hpp"

namespace weft::machine {
namespace {

constexpr std::size_t most_cases = 4096, tail_bytes = 2000;

struct Variation {
  std::string key;
  std::vector<std::string> values;
};

Variation parse_variation(const std::string& text) {
  const Setting setting = parse_setting(text, "--vary");
  Variation variation{sim::folded(setting.key), sim::split(setting.values.front(), ',')};
  if (variation.values.empty())
    throw sim::InputError(fmt::format("--vary {}: give some values, as in KEY=A,B,C", text));
  if (variation.key == "n") variation.key = "nodes";
  if (variation.key == "m" || variation.key == "preset" || variation.key == "extends")
    variation.key = "machine";
  if (variation.key == "nodes" || variation.key == "machine") return variation;
  try {
    variation.key = Description().parameters().find(setting.key).key;
  } catch (const sim::InputError& error) {
    throw sim::InputError(
        fmt::format("--vary: {} Besides the machine file's keys, there are 'nodes' and 'machine'",
                    error.what()));
  }
  return variation;
}

void choose(MachineChoice& choice, const std::string& key, const std::string& value) {
  if (key == "nodes") {
    choice.nodes = value;
  } else if (key == "machine") {
    choice.base = value;
  } else {
    choice.settings.push_back({.key = key, .values = {value}, .place = "--vary"});
  }
}

/// Lets every case read the whole of one input, taking from it no more than some case asks for.
class SharedInput {
 public:
  explicit SharedInput(const host::Terminal& source) : source_(source) {}

  std::size_t read(std::size_t position, std::span<std::byte> into) {
    const std::lock_guard lock(mutex_);
    while (!ended_ && recorded_.size() < position + into.size()) {
      const std::size_t had = recorded_.size();
      recorded_.resize(position + into.size());
      recorded_.resize(had + (source_.read ? source_.read(std::span(recorded_).subspan(had)) : 0));
      ended_ = recorded_.size() == had;
    }
    const std::size_t bytes = std::min(into.size(), recorded_.size() - position);
    std::ranges::copy(std::span(recorded_).subspan(position, bytes), into.begin());
    return bytes;
  }

 private:
  const host::Terminal& source_;
  std::mutex mutex_;
  std::vector<std::byte> recorded_;
  bool ended_ = false;
};

}  // namespace

std::vector<Case> plan_study(const MachineChoice& base, const std::vector<std::string>& variations,
                             const Home& home) {
  std::vector<Variation> axes;
  std::size_t count = 1;
  for (const std::string& text : variations) {
    const Variation axis = parse_variation(text);
    if (std::ranges::count(axes, axis.key, &Variation::key) != 0)
      throw sim::InputError(fmt::format("--vary: {} is varied twice", axis.key));
    if ((count *= axis.values.size()) > most_cases)
      throw sim::InputError(fmt::format("--vary: that makes over {} cases", most_cases));
    axes.push_back(axis);
  }
  std::vector<Case> cases(count);
  for (std::size_t index = 0; index < count; ++index) {
    MachineChoice choice = base;
    std::size_t stride = count;
    for (const Variation& axis : axes) {
      stride /= axis.values.size();
      const std::string& value = axis.values[index / stride % axis.values.size()];
      choose(choice, axis.key, value);
      cases[index].varied.emplace_back(axis.key, value);
    }
    cases[index].description = describe(choice, home);
    Description(cases[index].description).resolve(network::lanes);
  }
  return cases;
}

void run_study(std::vector<Case>& cases, const Workload& workload, const Home& home,
               const RunOptions& options, std::uint32_t workers,
               const std::function<bool(std::size_t)>& keep_going) {
  SharedInput input(options.surroundings.terminal);
  std::vector<std::promise<void>> promises(cases.size());
  std::vector<std::shared_future<void>> endings;
  for (auto& promise : promises) endings.push_back(promise.get_future());
  std::atomic<std::size_t> next = 0, finished = 0;
  std::atomic<bool> failed = false;
  std::mutex progress_mutex;

  const auto run_case = [&](std::size_t index) {
    Case& run = cases[index];
    RunOptions own = options;
    own.surroundings.terminal.write = [&run](host::Stream /*stream*/, std::string_view text) {
      run.output_tail += text;
      if (run.output_tail.size() > 2 * tail_bytes)
        run.output_tail.erase(0, run.output_tail.size() - tail_bytes);
    };
    own.surroundings.terminal.read =
        [&input, position = std::size_t{0}](std::span<std::byte> into) mutable {
          const std::size_t bytes = input.read(position, into);
          position += bytes;
          return bytes;
        };
    own.surroundings.before_change = [&endings, index, earlier = std::size_t{0}]() mutable {
      for (; earlier < index; ++earlier) endings[earlier].wait();
    };
    own.on_progress = [&](sim::Time /*time*/) {
      const std::lock_guard lock(progress_mutex);
      return !failed && keep_going(finished);
    };
    run.result = Machine(run.description, workload, home, own).run();
  };
  const auto work = [&] {
    for (std::size_t index = 0; (index = next++) < cases.size(); ++finished) {
      try {
        if (!failed) run_case(index);
        promises[index].set_value();
      } catch (...) {
        failed = true;
        promises[index].set_exception(std::current_exception());
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min<std::size_t>(workers, cases.size()))
      helpers.emplace_back(work);
    work();
  }
  for (const auto& ending : endings) ending.get();
}

}  // namespace weft::machine
