#include "network/router/copier.hpp"

#include <algorithm>

namespace weft::network {
namespace {

constexpr std::uint32_t multicasts_under_way = 16;
constexpr std::size_t most_cached_branches = 1U << 24;

}  // namespace

Copier::Copier(const Fabric& fabric, RouterTable& routers, Calendar& calendar, Links& links,
               Terminals& terminals, ParcelPool& parcels)
    : fabric_(fabric),
      timing_(fabric.timing()),
      routers_(routers),
      calendar_(calendar),
      links_(links),
      terminals_(terminals),
      parcels_(parcels) {}

void Copier::launch(Parcel& parcel) {
  const auto copies = parcel.destination.kind == Destination::Kind::broadcast
                          ? fabric_.topology().nodes() - 1
                          : static_cast<std::uint32_t>(parcel.group.size());
  if (copies == 0) return parcels_.give_back(parcel);
  Terminals::Gate& gate = terminals_.gate(parcel.sender, parcel.lane);
  gate.copies += copies;
  gate.most_copies = copies * (multicasts_under_way - 1);
  calendar_.at(parcel.sent + Timing::enqueue)
      .notices.push_back({parcel.sender, Notice::Kind::launch, &parcel});
}

void Copier::take_notice(const Notice& notice) {
  Parcel& parcel = *notice.parcel;
  Router& router = routers_[notice.router];
  switch (notice.kind) {
    case Notice::Kind::launch:
      return links_.send_notice({router.id, Notice::Kind::copy, &parcel},
                                book(router.injection(), parcel, 0) + Timing::injection);
    case Notice::Kind::copy:
      return branch(router, parcel);
    case Notice::Kind::offer:
      return offer(router, parcel);
    case Notice::Kind::delivery:
      terminals_.deliver(router.id, parcel);
      parcel.payload.clear();
      parcel.group.clear();
      return links_.send_notice({parcel.sender, Notice::Kind::confirmation, &parcel},
                                timing_.lookahead + parcel.hops * timing_.crossing);
    default:
      --terminals_.gate(router.id, parcel.lane).copies;
      terminals_.check_room(router.id, parcel.lane);
      return parcels_.give_back(parcel);
  }
}

const MulticastTree& Copier::tree_of(const Parcel& parcel) {
  const auto key = std::tie(parcel.sender, parcel.group);
  if (const auto found = trees_.find(key); found != trees_.end()) return found->second;
  if (cached_branches_ > most_cached_branches) {
    trees_.clear();
    cached_branches_ = 0;
  }
  MulticastTree tree = fabric_.multicast_tree(parcel.sender, parcel.group);
  cached_branches_ += tree.branches.size();
  return trees_.emplace(key, std::move(tree)).first->second;
}

// A copy's head has reached the router of its branch.
void Copier::branch(Router& router, Parcel& parcel) {
  const MulticastTree& tree = tree_of(parcel);
  const MulticastTree::Branch& here = tree.branches[parcel.position];
  Cycle start = 0;
  for (std::uint32_t child = here.first_child; child < here.first_child + here.children; ++child) {
    Outlet& outlet = router.outlets[tree.branches[child].port];
    // Every node on a bus hears the one transfer.
    if (!outlet.on_bus || child == here.first_child)
      start = book(router.wire(outlet), parcel, timing_.head);
    outlet.flits += parcel.flits;
    Parcel& copy = parcels_.take();
    copy = parcel;
    copy.position = child;
    ++copy.hops;
    links_.send_notice({tree.branches[child].router, Notice::Kind::copy, &copy},
                       std::max(start + flight(parcel), timing_.lookahead));
  }
  if (!here.delivers) return parcels_.give_back(parcel);
  links_.send_notice({router.id, Notice::Kind::offer, &parcel}, Timing::last_head);
}

void Copier::offer(Router& router, Parcel& parcel) {
  if (!terminals_.admit(router.id, parcel))
    return refused_[{router.id, parcel.lane}].push_back(&parcel);
  const Cycle streaming = fabric_.stores_and_forwards() ? 0 : parcel.flits * timing_.period;
  links_.send_notice(
      {router.id, Notice::Kind::delivery, &parcel},
      book(router.ejection(), parcel, 0) + Timing::ejection + streaming + timing_.adapter);
}

// Returns how long from now the transfer starts, which is `delay` if the wire is idle by then.
Cycle Copier::book(Outlet& wire, const Parcel& parcel, Cycle delay) const {
  const Cycle begin = std::max(calendar_.now() + delay, wire.free_at);
  wire.free_at = begin + parcel.flits * timing_.period;
  return begin - calendar_.now();
}

Cycle Copier::flight(const Parcel& parcel) const {
  return timing_.flight(fabric_.stores_and_forwards() ? parcel.flits : 1);
}

void Copier::resume(NodeId node, Lane lane, Agenda& agenda) {
  const auto waiting = refused_.extract({node, lane});
  if (waiting.empty()) return;
  for (Parcel* parcel : waiting.mapped())
    agenda.notices.push_back({node, Notice::Kind::offer, parcel});
}

void Copier::find_waiters(std::vector<Waiter>& waiters) const {
  for (const auto& [gate, parcels] : refused_) {
    const NodeId node = gate.first;
    waiters.push_back({parcels.front()->source, node, {node, 0, 0}, node, true, {}, {}});
  }
}

}  // namespace weft::network
