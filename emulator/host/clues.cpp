#include "host/clues.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "host/call_names.hpp"

namespace weft::host {
namespace {

constexpr std::size_t most_missing_calls = 4;
/// A program that goes on for longer than this after a refusal has got over it.
constexpr sim::Time time_to_give_up = sim::second / 10;

/// The run-time libraries look in these places of their own accord, and do without.
bool is_routine(std::string_view path) {
  constexpr std::array places{"/sys/",
                              "/proc/",
                              "/etc/localtime",
                              "/usr/share/zoneinfo",
                              "/usr/share/locale",
                              "/usr/lib/",
                              "/lib/",
                              "/etc/ld.so",
                              "/etc/nsswitch.conf",
                              "/etc/host.conf",
                              "/etc/resolv.conf",
                              "/etc/gai.conf",
                              "/dev/tty",
                              "/dev/console"};
  return std::ranges::any_of(places, [&](const char* place) { return path.starts_with(place); });
}

}  // namespace

void Clues::note_missing_call(std::uint32_t node, std::uint64_t number) {
  std::vector<std::uint64_t>& calls = missing_calls_[node];
  std::erase(calls, number);
  if (calls.size() == most_missing_calls) calls.erase(calls.begin());
  calls.push_back(number);
}

void Clues::note_refusal(std::uint32_t node, const std::string& path, sim::Time now) {
  if (!is_routine(path)) refusals_.insert_or_assign(node, Refusal{path, now});
}

void Clues::note_exit(std::uint32_t node, int status, sim::Time now) {
  const auto entry = refusals_.find(node);
  if (entry == refusals_.end()) return;
  if (now - entry->second.time > time_to_give_up) return forget_refusal(node);
  entry->second.exit_status = status;
}

std::string Clues::explain_missing_calls(const std::optional<Failure>& failure) const {
  if (missing_calls_.empty()) return {};
  const auto& [node, numbers] = failure && missing_calls_.contains(failure->node)
                                    ? *missing_calls_.find(failure->node)
                                    : *missing_calls_.begin();
  std::string names;
  for (const std::uint64_t number : numbers)
    names += (names.empty() ? "" : ", ") + name_of_call(number);
  return fmt::format("node {} had got ENOSYS from the system call{} {}, which weft's kernel lacks",
                     node, numbers.size() == 1 ? "" : "s", names);
}

std::string Clues::explain_refusal(const std::optional<Failure>& failure) const {
  const auto may_be_the_cause = [&](const auto& entry) {
    const auto& [node, refusal] = entry;
    // Those that wait in a deadlock may be waiting for a program that gave up.
    if (!failure) return refusal.exit_status.has_value();
    if (refusal.time + time_to_give_up < failure->time || refusal.exit_status == 0) return false;
    // One node may read the input, and tell the others to give up.
    return node == failure->node || !failure->is_fault;
  };
  auto entry = failure ? refusals_.find(failure->node) : refusals_.end();
  if (entry == refusals_.end() || !may_be_the_cause(*entry))
    entry = std::ranges::find_if(refusals_, may_be_the_cause);
  if (entry == refusals_.end()) return {};
  return fmt::format(
      "the program was refused {:?}, which is outside the working directory; --dir allows other "
      "directories",
      entry->second.path);
}

}  // namespace weft::host
