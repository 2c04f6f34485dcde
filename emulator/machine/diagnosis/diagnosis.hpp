#pragma once

#include <cstdint>
#include <string>

#include "host/service.hpp"
#include "machine/diagnosis/survey.hpp"
#include "machine/result.hpp"
#include "machine/software.hpp"
#include "sim/cluster.hpp"

namespace weft::machine::diagnosis {

/// Explains a deadlock, a fault or the time limit. The text depends only on the state of the nodes.
class Diagnosis {
 public:
  Diagnosis(Status status, const host::Ending& ending, const Software& software,
            std::uint32_t nodes)
      : status_(status),
        ending_(ending),
        software_(software),
        nodes_(nodes),
        surveyor_(status == Status::deadlock) {}

  /// Add nodes in order.
  void add(const node::Node& node);
  /// Every process calls it, each having added its own nodes.
  std::string text(sim::Cluster& cluster) const;

 private:
  Status status_;
  const host::Ending& ending_;
  const Software& software_;
  std::uint32_t nodes_;
  Surveyor surveyor_;
  Survey culprit_, others_;
};

}  // namespace weft::machine::diagnosis
