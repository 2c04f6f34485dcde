// Kim, Das and Lin (1991): a list of free subcubes for each dimension. A request splits the closest
// fit. A release re-forms the entries around it into larger ones, from the top dimension down.
#include "allocation/strategies/strategies.hpp"
#include "allocation/strategies/subcube_lists.hpp"

namespace weft::allocation {
namespace {

class FreeList final : public Allocator {
 public:
  explicit FreeList(unsigned dimension) : Allocator(dimension), lists_(dimension) {
    lists_.add(whole());
  }

 private:
  Subcube whole() const { return Subcube::aligned(0, dimension()); }

  Grant find(unsigned wanted) override {
    // What a split leaves may join older entries in a subcube that no list shows.
    if (!lists_.closest_fit(wanted) && !lists_.form(wanted, whole())) return std::nullopt;
    return lists_.closest_fit(wanted)->corner(wanted);
  }

  void mark_busy(Subcube cube) override { lists_.remove(cube); }

  void mark_free(Subcube cube) override {
    lists_.add(cube);
    const Subcube region = lists_.surroundings(cube);
    for (unsigned larger = dimension(); larger > 0;) {
      if (!lists_.form(larger, region)) --larger;
    }
  }

  SubcubeLists lists_;
};

}  // namespace

std::unique_ptr<Allocator> make_free_list(const Settings& settings) {
  return std::make_unique<FreeList>(settings.dimension);
}

}  // namespace weft::allocation
