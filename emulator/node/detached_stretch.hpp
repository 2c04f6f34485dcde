#pragma once

#include <exception>
#include <functional>

#include "cpu/hart.hpp"
#include "sim/crew.hpp"

namespace weft::node {

class Node;

/// The part of a user-mode stretch that only computes, as a task for any thread. It ends just
/// before the first instruction that would call on the machine, or the jump that ends the stretch.
/// Until then, the node's CPU and memory belong to it.
class DetachedStretch final : public sim::Task {
 public:
  DetachedStretch(Node& node, sim::Cycle end);

  bool advance(sim::ThreadId thread, const std::function<bool()>& should_pause) noexcept override;
  /// Once it is done: gives the hart its own bus and engine back, and throws what the task caught.
  void reattach();

 private:
  class IsolatingBus;

  Node& node_;
  cpu::Hart& hart_;
  cpu::Bus& own_bus_;
  cpu::Engine& own_engine_;
  sim::Cycle end_;
  std::exception_ptr error_;
};

}  // namespace weft::node
