// Free list: each processor keeps the lists of a few dimensions, and the master the highest. To
// re-form, all entries are handed up to the master and then down again, and on the way down each
// processor forms what it can for its own lists.
#include <vector>

#include "allocation/strategies/subcube_lists.hpp"
#include "team.hpp"

namespace parallel {
namespace {

class Keeper {
 public:
  explicit Keeper(unsigned dimension)
      : dimension_(dimension), lists_(dimension), entries_(std::size_t{1} << dimension) {
    if (weft_node() == 0) lists_.add(Subcube::aligned(0, dimension));
  }

  int owner(unsigned list) const {
    return static_cast<int>(dimension_ - list) * weft_nodes() / static_cast<int>(dimension_ + 1);
  }
  Grant closest_fit(unsigned wanted) const { return lists_.closest_fit(wanted); }

  /// A corner of `entry` has been granted. This keeps the other pieces that belong here.
  void split(Subcube entry, unsigned wanted) {
    if (owner(entry.dimension()) != weft_node()) lists_.add(entry);
    lists_.remove(entry.corner(wanted));
    drop_others();
  }

  /// `region` matters only to the master, and is called once it has all the entries.
  template <class Region>
  void reform(Region region) {
    const int above = weft_node() - 1, below = weft_node() + 1;
    if (below < weft_nodes()) receive_from(below);
    Subcube place;
    if (above < 0) {
      place = region(lists_);
    } else {
      send_to(above, {}, dimension_ + 1);
      place = receive_from(above);
    }
    unsigned list = dimension_ + 1;
    while (list > 0 && owner(list - 1) <= weft_node()) {
      --list;
      while (list > 0 && owner(list) == weft_node() && lists_.form(list, place)) {
      }
    }
    if (below < weft_nodes()) send_to(below, place, list);
  }

 private:
  void drop_others() {
    for (unsigned list = 0; list <= dimension_; ++list) {
      if (owner(list) != weft_node()) lists_.of_dimension(list).clear();
    }
  }

  /// Hands over the lists below `end`, after `region`.
  void send_to(int node, Subcube region, unsigned end) {
    std::vector<Subcube> message{region};
    for (unsigned list = 0; list < end; ++list) {
      std::vector<Subcube>& entries = lists_.of_dimension(list);
      message.insert(message.end(), entries.begin(), entries.end());
      entries.clear();
    }
    weft_send(node, data_tag, message.data(), message.size() * sizeof(Subcube));
  }

  Subcube receive_from(int node) {
    const std::size_t bytes =
        weft_recv(node, data_tag, entries_.data(), entries_.size() * sizeof(Subcube), nullptr);
    for (std::size_t index = 1; index < bytes / sizeof(Subcube); ++index)
      lists_.add(entries_[index]);
    return entries_.front();
  }

  unsigned dimension_;
  SubcubeLists lists_;
  std::vector<Subcube> entries_;  ///< Room for a message.
};

class ListsWorker final : public Worker {
 public:
  explicit ListsWorker(unsigned dimension) : keeper_(dimension) {}

 private:
  Grant search(const Command& command) override { return keeper_.closest_fit(command.wanted); }
  void obey(const Command& command) override {
    if (command.kind == Command::Kind::take) return keeper_.split(command.cube, command.wanted);
    keeper_.reform([](SubcubeLists& /*all*/) { return Subcube{}; });
  }

  Keeper keeper_;
};

class ListsMaster final : public Allocator {
 public:
  ListsMaster(Master& master, unsigned dimension)
      : Allocator(dimension), master_(master), keeper_(dimension) {}

 private:
  Grant find(unsigned wanted) override {
    entry_ = closest_fit(wanted);
    if (!entry_) {
      master_.tell_all({Command::Kind::form});
      keeper_.reform([this](SubcubeLists& /*all*/) { return Subcube::aligned(0, dimension()); });
      entry_ = closest_fit(wanted);
    }
    return entry_ ? Grant(entry_->corner(wanted)) : std::nullopt;
  }

  /// All that can serve reply.
  Grant closest_fit(unsigned wanted) {
    master_.begin_search();
    for (int worker = 1; worker <= keeper_.owner(wanted); ++worker) master_.ask(worker, wanted);
    Grant closest = keeper_.closest_fit(wanted);
    while (master_.awaits_answers()) {
      const Grant offer = master_.next_answer();
      if (offer && (!closest || offer->size() < closest->size())) closest = offer;
    }
    return closest;
  }

  void mark_busy(Subcube cube) override {
    const Command take{.kind = Command::Kind::take,
                       .wanted = static_cast<std::uint8_t>(cube.dimension()),
                       .cube = *entry_};
    for (int node = keeper_.owner(entry_->dimension()); node <= keeper_.owner(take.wanted); ++node)
      node == 0 ? keeper_.split(take.cube, take.wanted) : master_.tell(node, take);
  }

  void mark_free(Subcube cube) override {
    master_.tell_all({Command::Kind::form});
    keeper_.reform([cube](SubcubeLists& all) {
      all.add(cube);
      return all.surroundings(cube);
    });
  }

  Master& master_;
  Keeper keeper_;
  Grant entry_;  ///< That the last grant is a corner of.
};

}  // namespace

Form parallel_free_list() {
  return {[](Master& master, const Settings& settings) -> std::unique_ptr<Allocator> {
            return std::make_unique<ListsMaster>(master, settings.dimension);
          },
          [](const Settings& settings) -> std::unique_ptr<Worker> {
            return std::make_unique<ListsWorker>(settings.dimension);
          }};
}

}  // namespace parallel
