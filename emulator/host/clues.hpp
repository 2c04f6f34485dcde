#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/time.hpp"

namespace weft::host {

/// What programs asked for in vain, which may explain why a run fails.
class Clues {
 public:
  void note_missing_call(std::uint32_t node, std::uint64_t number);
  void note_refusal(std::uint32_t node, const std::string& path, sim::Time now);
  /// The program has turned to another file, so it can do without what it was refused.
  void forget_refusal(std::uint32_t node) { refusals_.erase(node); }
  void note_exit(std::uint32_t node, int status, sim::Time now);

  /// The failure that ends a run.
  struct Failure {
    std::uint32_t node;
    bool is_fault;
    sim::Time time;
  };

  // Each gives a line for the user, or nothing.
  std::string explain_missing_calls(const std::optional<Failure>& failure) const;
  std::string explain_refusal(const std::optional<Failure>& failure) const;

 private:
  struct Refusal {
    std::string path;
    sim::Time time;
    std::optional<int> exit_status = {};  ///< If the program ended soon afterwards.
  };

  std::map<std::uint32_t, std::vector<std::uint64_t>> missing_calls_;  ///< The latest few.
  std::map<std::uint32_t, Refusal> refusals_;
};

}  // namespace weft::host
