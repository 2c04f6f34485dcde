// Multi-gray and tree collapsing: the codes, or the sequences of collapses, are dealt out among the
// processors. The master tries the first one alone, since that is enough for many requests.
#include <algorithm>
#include <span>
#include <utility>

#include "team.hpp"

namespace parallel {
namespace {

/// This processor's orders, when `searchers` processors share all but the first.
template <class IsOver>
Grant search_dealt(const Scanner& scanner, unsigned wanted, int searchers, IsOver is_over) {
  const std::uint32_t orders = scanner.orders(wanted);
  for (auto index = static_cast<std::uint32_t>(1 + weft_node()); index < orders && !is_over();
       index += static_cast<std::uint32_t>(searchers)) {
    if (const Grant grant = scanner.search(wanted, index)) return grant;
  }
  return std::nullopt;
}

class OrdersMaster : public Allocator {
 public:
  OrdersMaster(Master& master, std::unique_ptr<Scanner> scanner)
      : Allocator(scanner->dimension()), master_(master), scanner_(std::move(scanner)) {}

 protected:
  Master& master() const { return master_; }
  Scanner& scanner() const { return *scanner_; }

 private:
  /// Sets some workers searching. Returns their number plus one.
  virtual int enlist(unsigned wanted) = 0;

  Grant find(unsigned wanted) final {
    master_.begin_search();
    if (const Grant at_once = scanner_->search(wanted, 0)) return at_once;
    Grant theirs;
    const Grant own = search_dealt(*scanner_, wanted, enlist(wanted),
                                   [&] { return (theirs = master_.poll()).has_value(); });
    return own ? own : theirs ? theirs : master_.first_find();
  }

  Master& master_;
  std::unique_ptr<Scanner> scanner_;
};

/// Every worker keeps a copy of the bit vector, which hears of each grant and release.
class MultiGrayMaster final : public OrdersMaster {
 public:
  using OrdersMaster::OrdersMaster;

 private:
  int enlist(unsigned wanted) override {
    for (int worker = 1; worker < weft_nodes(); ++worker)
      master().ask(worker, wanted, weft_nodes());
    return weft_nodes();
  }
  void mark_busy(Subcube cube) override {
    master().tell_all({.kind = Command::Kind::take, .cube = cube});
    scanner().take(cube);
  }
  void mark_free(Subcube cube) override {
    master().tell_all({.kind = Command::Kind::release, .cube = cube});
    scanner().release(cube);
  }
};

/// Only the master keeps the bit vector. It sends a copy with each search, and releases alone.
class TreeCollapseMaster final : public OrdersMaster {
 public:
  using OrdersMaster::OrdersMaster;

 private:
  int enlist(unsigned wanted) override {
    // Each searcher should have more work than it costs to ask it.
    constexpr std::uint64_t cycles_a_block = 30, cycles_a_sequence = 1000;
    const std::uint64_t work =
        scanner().orders(wanted) * (cycles_a_sequence + (cycles_a_block << (dimension() - wanted)));
    const auto searchers = static_cast<int>(std::clamp<std::uint64_t>(
        work / (2 * master().round_trip_cycles()), 1, static_cast<std::uint64_t>(weft_nodes())));
    const auto bits = scanner().bits().words();
    for (int worker = 1; worker < searchers; ++worker) {
      master().ask(worker, wanted, searchers);
      weft_send(worker, data_tag, bits.data(), bits.size_bytes());
    }
    return searchers;
  }
  void mark_busy(Subcube cube) override {
    master().stop_search();
    scanner().take(cube);
  }
  void mark_free(Subcube cube) override { scanner().release(cube); }
};

class OrdersWorker final : public Worker {
 public:
  OrdersWorker(std::unique_ptr<Scanner> scanner, bool is_sent_bits)
      : scanner_(std::move(scanner)), is_sent_bits_(is_sent_bits) {}

 private:
  Grant search(const Command& command) override {
    const auto bits = scanner_->bits().words();
    if (is_sent_bits_) weft_recv(0, data_tag, bits.data(), bits.size_bytes(), nullptr);
    return search_dealt(*scanner_, command.wanted, command.searchers,
                        [this] { return is_stopped(); });
  }
  void obey(const Command& command) override {
    scanner_->bits().mark(command.cube, command.kind == Command::Kind::take);
  }

  std::unique_ptr<Scanner> scanner_;
  bool is_sent_bits_;
};

template <class Kind, auto make_scanner>
Form form_with() {
  return {[](Master& master, const Settings& settings) -> std::unique_ptr<Allocator> {
            return std::make_unique<Kind>(master, make_scanner(settings));
          },
          [](const Settings& settings) -> std::unique_ptr<Worker> {
            return std::make_unique<OrdersWorker>(make_scanner(settings),
                                                  std::is_same_v<Kind, TreeCollapseMaster>);
          }};
}

}  // namespace

Form parallel_multi_gray() { return form_with<MultiGrayMaster, make_multi_gray>(); }
Form parallel_tree_collapse() { return form_with<TreeCollapseMaster, make_tree_collapse>(); }

}  // namespace parallel
