// weft's own strategy. A large request waits until some large subcube is empty, and the fewer jobs
// a subcube has, the sooner that is. So a request goes where jobs are thickest, and keeps out of
// the largest free blocks. A binary tree knows the jobs and the aligned free blocks of each part of
// the machine. If no aligned block fits, a bit-parallel search looks in all other directions.
#include <algorithm>
#include <array>
#include <bit>

#include "allocation/strategies/node_set.hpp"
#include "allocation/strategies/strategies.hpp"

namespace weft::allocation {
namespace {

constexpr unsigned word_dimension = NodeSet::word_dimension;
constexpr std::uint32_t word_mask = (1U << word_dimension) - 1;

bool fills_words(Subcube cube) { return (~cube.mask & word_mask) == 0; }

unsigned lowest(std::uint64_t bits) { return static_cast<unsigned>(std::countr_zero(bits)); }

/// For each dimension, where the blocks of a word start. A block is an aligned free run that is not
/// half of a longer one.
std::array<std::uint64_t, word_dimension> blocks_in(std::uint64_t runs) {
  constexpr std::array<std::uint64_t, word_dimension> starts{
      0x5555555555555555, 0x1111111111111111, 0x0101010101010101,
      0x0001000100010001, 0x0000000100000001, 0x0000000000000001};
  std::array<std::uint64_t, word_dimension> blocks{};
  for (unsigned dimension = 0; dimension < word_dimension; ++dimension) {
    const std::uint64_t longer = runs & runs >> (1U << dimension) & starts[dimension];
    blocks[dimension] = runs & ~(longer | longer << (1U << dimension));
    runs = longer;
  }
  return blocks;
}

class Best final : public Allocator {
 public:
  explicit Best(unsigned dimension)
      : Allocator(dimension),
        free_bits_(dimension),
        open_words_(NodeSet::words_of(Subcube::aligned(0, dimension)).dimension()),
        tree_(2 * free_bits_.words().size()) {
    for (std::uint32_t index = 1; index < tree_.size(); ++index)
      tree_[index].blocks = (1U << dimension) / std::bit_floor(index);
  }

 private:
  /// Below a branch that one job fills, the tree is left as if it were empty.
  struct Branch {
    std::uint32_t jobs = 0;    ///< That have nodes in it.
    std::uint32_t blocks = 0;  ///< A bit for the dimension of each of its free blocks.
  };

  /// A branch's place. The root has index 1, and the halves of i are 2i and 2i + 1.
  struct Part {
    std::uint32_t index;
    unsigned dimension;

    Part half(std::uint32_t side) const { return {2 * index + side, dimension - 1}; }
  };

  std::uint32_t base_of(Part part) const {
    return (part.index << part.dimension) - (1U << dimension());
  }
  std::array<std::uint64_t, word_dimension> blocks_of(Part leaf) const {
    return blocks_in(free_bits_.words()[base_of(leaf) >> word_dimension]);
  }

  Grant find(unsigned wanted) override {
    const std::uint32_t fitting = tree_[1].blocks >> wanted << wanted;
    if (fitting == 0) return find_unaligned(wanted);
    const bool has_choice = !std::has_single_bit(fitting);
    return Subcube::aligned(busiest_place(has_choice ? fitting ^ std::bit_floor(fitting) : fitting),
                            wanted);
  }

  /// The start of a block that has one of the `suitable` dimensions. At each fork the way leads
  /// into the half with more jobs, if it has such a block.
  std::uint32_t busiest_place(std::uint32_t suitable) const {
    const auto appeal = [&](Part part) {
      const Branch branch = tree_[part.index];
      return (branch.jobs + 1) * static_cast<std::uint32_t>((branch.blocks & suitable) != 0);
    };
    Part part{1, dimension()};
    while (tree_[part.index].jobs != 0) {
      if (part.dimension <= word_dimension)
        return base_of(part) + lowest(blocks_of(part)[lowest(tree_[part.index].blocks & suitable)]);
      part = part.half(appeal(part.half(1)) > appeal(part.half(0)) ? 1 : 0);
    }
    return base_of(part);
  }

  Grant find_unaligned(unsigned wanted) const {
    if (wanted > word_dimension) {
      // Such a subcube spans many words, and a search among words is 64 times as short.
      const Grant words = open_words_.find(wanted - word_dimension);
      if (!words) return std::nullopt;
      const Subcube nodes{words->base << word_dimension, words->mask << word_dimension | word_mask};
      if (jobs_in_bits_ == 0 || free_bits_.contains(nodes)) return nodes;
    }
    return free_bits_.within(open_words_).find(wanted);
  }

  void mark_busy(Subcube cube) override {
    if (fills_words(cube)) {
      open_words_.erase(NodeSet::words_of(cube));
    } else {
      free_bits_.erase(cube);
      ++jobs_in_bits_;
    }
    count_job(cube, +1);
  }

  void mark_free(Subcube cube) override {
    if (fills_words(cube)) {
      open_words_.insert(NodeSet::words_of(cube));
    } else {
      free_bits_.insert(cube);
      --jobs_in_bits_;
    }
    count_job(cube, -1);
  }

  /// Works up to the root from the branches that `cube` fills, or else from its leaves.
  void count_job(Subcube cube, int change) {
    const auto filled = static_cast<unsigned>(std::countr_one(cube.mask));
    const unsigned level = std::max(filled, std::min(word_dimension, dimension()));
    Subcube branches{(cube.base | 1U << dimension()) >> level, cube.mask >> level};
    const auto update = [&](std::uint32_t index, std::uint32_t size, std::uint32_t blocks) {
      Branch& branch = tree_[index];
      branch.jobs += static_cast<std::uint32_t>(change);
      return branch.blocks = branch.jobs == 0 ? size : blocks;
    };
    branches.for_each_node([&](std::uint32_t index) {
      update(index, 1U << level, filled == level ? 0 : block_dimensions({index, level}));
    });
    std::uint32_t size = 2U << level;
    for (; branches.mask != 0; size *= 2) {
      branches = {branches.base >> 1, branches.mask >> 1};
      branches.for_each_node([&](std::uint32_t index) {
        update(index, size, tree_[2 * index].blocks | tree_[2 * index + 1].blocks);
      });
    }
    // From here one path is left, as it is from the start for an aligned job.
    std::uint32_t blocks = tree_[branches.base].blocks;
    for (std::uint32_t index = branches.base; index > 1; index /= 2, size *= 2)
      blocks = update(index / 2, size, blocks | tree_[index ^ 1].blocks);
  }

  std::uint32_t block_dimensions(Part leaf) const {
    const auto blocks = blocks_of(leaf);
    std::uint32_t dimensions = 0;
    for (unsigned dimension = 0; dimension < word_dimension; ++dimension)
      dimensions |= (blocks[dimension] != 0 ? 1U : 0U) << dimension;
    return dimensions;
  }

  // A job that fills its words is entered only in the second of these, and any other in the first.
  NodeSet free_bits_, open_words_;
  std::uint32_t jobs_in_bits_ = 0;
  std::vector<Branch> tree_;
};

}  // namespace

std::unique_ptr<Allocator> make_best(const Settings& settings) {
  return std::make_unique<Best>(settings.dimension);
}

}  // namespace weft::allocation
