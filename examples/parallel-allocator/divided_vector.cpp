// Buddy and Gray: each processor has a share of the bit vector. The master's is half as long as the
// others, since it has more to do. It also tracks the runs that lie in more than one share.
#include <algorithm>
#include <vector>

#include "team.hpp"

namespace parallel {
namespace {

/// A share is a whole number of units, each of which is a subcube.
constexpr unsigned unit_bits = 5;

class Share {
 public:
  Share(const Order& order, unsigned dimension, int owner)
      : order_(order), unit_size_(1U << (dimension - unit_bits)) {
    const auto boundary = [&](int node) {
      const int units = std::max(2 * node - 1, 0) * (1 << unit_bits) / (2 * weft_nodes() - 1);
      return static_cast<std::uint32_t>(units) * unit_size_;
    };
    stretch_ = {boundary(owner), boundary(owner + 1)};
    for (std::uint32_t start = stretch_.begin; start < stretch_.end; start += unit_size_)
      units_.push_back(order.run_at(start, dimension - unit_bits));
  }

  Stretch stretch() const { return stretch_; }
  std::uint32_t size() const { return stretch_.end - stretch_.begin; }

  std::uint32_t nodes_of(Subcube cube) const {
    std::uint32_t nodes = 0;
    for (const Subcube unit : units_) nodes += unit.overlaps(cube) ? unit.common(cube).size() : 0;
    return nodes;
  }

  void mark(BusyBits& bits, Subcube cube, bool busy) const {
    for (const Subcube unit : units_) {
      if (unit.overlaps(cube)) bits.mark(unit.common(cube), busy);
    }
  }

  /// After each quarter of the share, it gives up if `is_over`.
  template <class IsOver>
  Grant search(const BusyBits& bits, unsigned wanted, IsOver is_over) const {
    const std::uint32_t step = std::max(size() / 4, 1U << wanted);
    for (std::uint32_t begin = stretch_.begin; begin < stretch_.end && !is_over(); begin += step) {
      const Stretch part{begin, std::min(begin + step + (1U << wanted) - 1, stretch_.end)};
      if (const auto start = order_.first_free_run(bits, wanted, part))
        return order_.run_at(*start, wanted);
    }
    return std::nullopt;
  }

 private:
  Order order_;
  std::uint32_t unit_size_;
  Stretch stretch_{};
  std::vector<Subcube> units_;
};

class VectorWorker final : public Worker {
 public:
  VectorWorker(unsigned dimension, Order::Code code)
      : share_({dimension, code}, dimension, weft_node()), bits_(dimension) {}

 private:
  Grant search(const Command& command) override {
    return share_.search(bits_, command.wanted, [this] { return is_stopped(); });
  }
  void obey(const Command& command) override {
    share_.mark(bits_, command.cube, command.kind == Command::Kind::take);
  }

  Share share_;
  BusyBits bits_;
};

class VectorMaster final : public Allocator {
 public:
  VectorMaster(Master& master, unsigned dimension, Order::Code code)
      : Allocator(dimension), master_(master), order_(dimension, code), bits_(dimension) {
    for (int node = 0; node < weft_nodes(); ++node)
      free_in_.push_back(shares_.emplace_back(order_, dimension, node).size());
  }

 private:
  Grant find(unsigned wanted) override {
    const std::uint32_t size = 1U << wanted;
    master_.begin_search();
    Grant theirs;
    const auto search_own = [&] {
      return shares_[0].search(bits_, wanted,
                               [&] { return free_in_[0] < size || (theirs = master_.poll()); });
    };
    // With room to spare in its own share, the master is likely to answer sooner than it could ask.
    const bool own_first = free_in_[0] >= 2 * size;
    if (const Grant own = own_first ? search_own() : std::nullopt) return own;
    for (std::size_t worker = 1; worker < shares_.size(); ++worker) {
      if (free_in_[worker] >= size) master_.ask(static_cast<int>(worker), wanted);
    }
    if (const Grant own = own_first ? std::nullopt : search_own()) return own;
    if (!theirs) theirs = master_.first_find();
    return theirs ? theirs : run_across_shares(wanted);
  }

  Grant run_across_shares(unsigned wanted) const {
    const std::uint32_t size = 1U << wanted, spacing = order_.spacing(wanted);
    for (const Share& share : shares_) {
      const std::uint32_t boundary = share.stretch().end;
      const std::uint32_t first = boundary < size ? 0 : ((boundary - size) / spacing + 1) * spacing;
      for (std::uint32_t start = first;
           start < boundary && start + size <= order_.all_runs(wanted).end; start += spacing) {
        const Subcube run = order_.run_at(start, wanted);
        if (std::ranges::none_of(held_, [run](Subcube held) { return held.overlaps(run); }))
          return run;
      }
    }
    return std::nullopt;
  }

  void mark_busy(Subcube cube) override {
    held_.push_back(cube);
    mark(cube, true);
  }

  void mark_free(Subcube cube) override {
    std::erase(held_, cube);
    mark(cube, false);
  }

  void mark(Subcube cube, bool busy) {
    for (std::size_t node = 0; node < shares_.size(); ++node) {
      const std::uint32_t nodes = shares_[node].nodes_of(cube);
      free_in_[node] += busy ? -nodes : nodes;
      if (node != 0 && nodes != 0)
        master_.tell(static_cast<int>(node),
                     {.kind = busy ? Command::Kind::take : Command::Kind::release, .cube = cube});
    }
    master_.stop_search();
    shares_[0].mark(bits_, cube, busy);
  }

  Master& master_;
  Order order_;
  BusyBits bits_;
  std::vector<Share> shares_;
  std::vector<std::uint32_t> free_in_;  ///< Nodes, for each share.
  std::vector<Subcube> held_;
};

template <Order::Code code>
Form form_with() {
  return {[](Master& master, const Settings& settings) -> std::unique_ptr<Allocator> {
            return std::make_unique<VectorMaster>(master, settings.dimension, code);
          },
          [](const Settings& settings) -> std::unique_ptr<Worker> {
            return std::make_unique<VectorWorker>(settings.dimension, code);
          }};
}

}  // namespace

Form parallel_buddy() { return form_with<Order::Code::binary>(); }
Form parallel_gray() { return form_with<Order::Code::gray>(); }

}  // namespace parallel
