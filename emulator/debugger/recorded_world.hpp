#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "host/world.hpp"

namespace weft::debugger {

/// A world in which a run can be repeated. Each call is executed once, and from then on answered
/// from a record, so a repeat prints, reads and changes nothing.
class RecordedWorld final : public host::World {
 public:
  using World::World;

  /// For a machine that starts again from reset.
  void rewind() { next_ = 0; }
  /// Whether the machine has yet to reach some call that has been executed.
  bool is_ahead() const { return next_ < replies_.size(); }

  std::int64_t execute(const weft_service_call& call, std::span<const std::byte> input,
                       std::vector<std::byte>& output) override {
    if (is_ahead()) {
      output = replies_[next_].output;
    } else {
      const std::int64_t result = World::execute(call, input, output);
      replies_.push_back({result, output});
    }
    return replies_[next_++].result;
  }

  /// The end of one machine's run need not be the end of all.
  void finish() override {}
  void finish_for_good() { World::finish(); }

 private:
  struct Reply {
    std::int64_t result;
    std::vector<std::byte> output;
  };

  std::vector<Reply> replies_;
  std::size_t next_ = 0;
};

}  // namespace weft::debugger
