// The code in one layout's images, decoded once for all the harts that share it. Images never
// change, so it never goes stale.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "cpu/costs.hpp"
#include "cpu/decoded/op.hpp"
#include "cpu/layout.hpp"
#include "sim/arena.hpp"

namespace weft::cpu::decoded {

class DecodedCode {
 public:
  DecodedCode(const Layout& layout, const Costs& costs);

  const Span& span() const { return span_; }

  /// Null if the instruction has not been decoded yet.
  Op* find(Address pc) const { return span_.covers(pc) ? slot(pc) : nullptr; }
  /// Null if the instruction is not in an executable image.
  Op* find_or_decode(Address pc) {
    Op* op = find(pc);
    return op != nullptr ? op : decode_run(pc);
  }

  /// The range that holds `address`, or null. Only ram is writable.
  const Range* find_range(Access access, Address address) const {
    for (const Range& range : ranges_[access == Access::write ? 1 : 0]) {
      if (range.covers(address)) return &range;
    }
    return nullptr;
  }

 private:
  Op*& slot(Address pc) const {
    return reinterpret_cast<Op**>(table_.data())[(pc - span_.begin) / 2];
  }
  Op* decode_run(Address first);

  const Layout& layout_;
  const Costs& costs_;
  Span span_;
  sim::Arena table_;  ///< For each halfword, an op that starts there, or null.
  std::array<std::vector<Range>, 2> ranges_;  ///< To read, and to write.
  std::vector<std::vector<Op>> runs_;
};

}  // namespace weft::cpu::decoded
