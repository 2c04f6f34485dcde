// weft's own strategy. A large request waits until some large subcube is empty, and the fewer jobs
// a subcube has, the sooner that is. So a request goes where jobs are thickest, and keeps out of
// the largest free blocks. A binary tree knows the jobs and the aligned free blocks of each part of
// the machine. If no aligned block fits, a bit-parallel search looks in all other directions.
#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "allocation/strategies/node_set.hpp"
#include "allocation/strategies/strategies.hpp"

namespace weft::allocation {
namespace {

constexpr unsigned word_dimension = NodeSet::word_dimension;
constexpr std::uint32_t word_mask = (1U << word_dimension) - 1;

/// Utilisation changes little for ratios from 1.3 to 2.
constexpr double weight_ratio = 1.4;

/// What it costs to put a job into an empty part of each dimension. Each job that is there already
/// shares the cost.
constexpr auto weights = [] {
  std::array<double, most_dimensions + 1> table{1};
  for (unsigned dimension = 1; dimension <= most_dimensions; ++dimension)
    table[dimension] = weight_ratio * table[dimension - 1];
  return table;
}();

/// The weights of all dimensions up to `dimension`, less a constant.
constexpr double cost_of_splitting(unsigned dimension) {
  return weights[dimension] * (weight_ratio / (weight_ratio - 1));
}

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

  struct Choice {
    std::uint32_t suitable;  ///< The dimensions of the blocks to choose from.
    std::uint32_t base = 0;
    double cost = std::numeric_limits<double>::infinity();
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
    Choice choice{std::has_single_bit(fitting) ? fitting : fitting ^ std::bit_floor(fitting)};
    choose_block({1, dimension()}, 0, choice);
    return Subcube::aligned(choice.base, wanted);
  }

  /// Branch and bound. `cost` is that of entering the branches above.
  void choose_block(Part part, double cost, Choice& choice) const {
    const Branch branch = tree_[part.index];
    if ((branch.blocks & choice.suitable) == 0) return;
    const unsigned smallest = lowest(branch.blocks & choice.suitable);
    if (branch.jobs != 0) cost += weights[part.dimension] / (1 + branch.jobs);
    const double least_cost = cost + cost_of_splitting(smallest);
    if (least_cost >= choice.cost) return;
    if (branch.jobs == 0 || part.dimension <= word_dimension) {
      choice.base = base_of(part) + (branch.jobs == 0 ? 0 : lowest(blocks_of(part)[smallest]));
      choice.cost = least_cost;
      return;
    }
    const std::uint32_t busier = tree_[part.half(1).index].jobs > tree_[part.half(0).index].jobs;
    choose_block(part.half(busier), cost, choice);
    choose_block(part.half(1 - busier), cost, choice);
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
      branch.blocks = branch.jobs == 0 ? size : blocks;
    };
    branches.for_each_node([&](std::uint32_t index) {
      update(index, 1U << level, filled == level ? 0 : block_dimensions({index, level}));
    });
    for (std::uint32_t size = 2U << level; branches.base > 1; size *= 2) {
      branches = {branches.base >> 1, branches.mask >> 1};
      branches.for_each_node([&](std::uint32_t index) {
        update(index, size, tree_[2 * index].blocks | tree_[2 * index + 1].blocks);
      });
    }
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
