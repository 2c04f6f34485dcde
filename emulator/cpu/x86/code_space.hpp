// What is known about the code in one layout's images: how it has behaved, and where its
// translations are. Images never change, so a translation never goes stale.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "cpu/layout.hpp"
#include "cpu/x86/code_memory.hpp"

namespace weft::cpu::x86 {

/// What the interpreter has seen of one instruction. It guides translation, and never a result.
struct Site {
  std::uint8_t heat;         ///< Executions since it was last translated.
  std::uint8_t window;       ///< 1 + the index of the readable window of its latest access, or 0.
  bool on_stack : 1;         ///< That access was at or above the stack pointer.
  bool varied : 1;           ///< It has reached different windows.
  bool missed : 1;           ///< It has failed the check of a group of accesses.
  std::uint8_t runs;         ///< How many bits of `directions` are real.
  std::uint32_t directions;  ///< A bit for each of its latest runs: whether it jumped.

  void note_direction(bool jumped) {
    directions = directions << 1 | (jumped ? 1U : 0U);
    if (runs < 32) ++runs;
  }

  /// Whether it is a branch that has run often, and nearly always the same way.
  bool is_steady() const {
    const int jumps = std::popcount(directions);
    return runs >= 8 && std::min(jumps, runs - jumps) <= runs / 8;
  }

  bool seldom_jumps() const { return is_steady() && std::popcount(directions) < runs / 2; }

  /// Whether it is a branch that often changes direction, with no short period.
  bool is_erratic() const {
    for (unsigned period = 1; period <= 8; ++period) {
      if (std::popcount((directions ^ directions >> period) << period) < 6) return false;
    }
    return true;
  }
};

/// Regions are numbered from 1.
using RegionId = std::uint32_t;

/// Where the parts of a newly translated region are.
struct Translation {
  struct Entry {
    Address pc;
    CodeOffset code;
    bool starts_loop;
  };
  /// A jump or call, ending at `end`, that should go to the translation of `pc` once there is one.
  struct Link {
    Address pc;
    CodeOffset end;
  };

  std::vector<Entry> entries;
  std::vector<Link> links;
};

class CodeSpace {
 public:
  /// Covers nothing if there is no executable image, or no room for its tables.
  CodeSpace(const Layout& layout, Privilege privilege, CodeMemory& memory);

  const Layout& layout() const { return layout_; }
  Privilege privilege() const { return privilege_; }
  Address begin() const { return code_.begin; }
  std::uint64_t bytes() const { return code_.bytes; }
  bool covers(Address pc) const { return code_.covers(pc); }

  /// The instruction at `pc`, if all of it is in an executable image.
  std::optional<std::uint32_t> fetch(Address pc) const;

  /// A table with a CodeOffset for each halfword, which is 0 where no translation starts.
  CodeOffset entry_table() const { return entry_table_; }
  CodeOffset entry(Address pc) const { return entries_[(pc - begin()) / 2]; }

  Site& site(Address pc) const { return sites_[(pc - begin()) / 2]; }
  void note_access(Address pc, Address address, Address stack_pointer) const;
  /// The readable window that the instruction last reached, or null.
  const Window* usual_window(Address pc) const;

  /// Whether `pc` starts a loop of another region, which this one should join and not copy.
  bool is_foreign_loop(Address pc, RegionId region) const;

  RegionId add_region(Address root);
  Address root(RegionId region) const { return regions_[region - 1].root; }
  /// Counts a failed check, and says whether it is time to translate the region again.
  bool note_miss(RegionId region);
  void install(RegionId region, const Translation& translation);

 private:
  struct RegionRecord {
    Address root;
    std::uint64_t misses = 0, tolerance = 16;
  };

  CodeMemory& memory_;
  const Layout& layout_;
  Privilege privilege_;
  Span code_;
  CodeOffset entry_table_ = 0;
  CodeOffset* entries_ = nullptr;
  Site* sites_ = nullptr;
  std::vector<RegionRecord> regions_;
  std::unordered_map<Address, RegionId> loop_owners_;
  std::unordered_map<Address, std::vector<CodeOffset>> links_;
};

}  // namespace weft::cpu::x86
