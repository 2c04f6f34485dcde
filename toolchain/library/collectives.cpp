// <weft/weft.h>: calls that many nodes make together.
#include <weft/weft.h>

#include "library/checks.hpp"
#include "messaging/messaging.hpp"

namespace {

using namespace weft::messaging;
using weft::library::check_node;
using weft::library::refuse;

enum Tag { ready_tag, data_tag };

Request request_for(Operation operation, int peer, Tag tag, void* data, std::size_t bytes) {
  Request request{};
  request.operation = operation;
  request.context = native_collective_context;
  request.peer = peer;
  request.tag = tag;
  request.data = data;
  request.bytes = bytes;
  return request;
}

/// Returns the label of the message.
std::uint64_t exchange(Operation operation, int peer, Tag tag, void* data, std::size_t bytes,
                       std::uint64_t label = 0) {
  Request request = request_for(operation, peer, tag, data, bytes);
  request.label = label;
  post(request);
  wait(request);
  if (request.length != bytes)
    refuse("node %d broadcast %zu bytes, but this node expected %zu", peer, request.length, bytes);
  return request.label;
}

/// The nodes that take part, in a binomial tree. The root has rank 0.
class Tree {
 public:
  /// With no list, all nodes take part.
  Tree(int root, const int* others, int count) : root_(root), others_(others), size_(count + 1) {
    while (others != nullptr && rank_ < size_ && node_at(rank_) != this_node()) ++rank_;
    if (others == nullptr) rank_ = (this_node() - root + size_) % size_;
    if (rank_ == size_)
      refuse("weft_multicast: node %d is neither the root nor in the list", this_node());
  }

  /// Returns, on the root, once every node has called it with the same `bytes`.
  void gather(std::size_t bytes = 0) const {
    for (int step = 1; step < span() && rank_ + step < size_; step *= 2) {
      const int child = node_at(rank_ + step);
      const std::size_t theirs = exchange(Operation::receive, child, ready_tag, nullptr, 0);
      if (theirs != bytes)
        refuse("this node broadcast %zu bytes, but node %d expected %zu", bytes, child, theirs);
    }
    if (rank_ != 0) exchange(Operation::send, parent(), ready_tag, nullptr, 0, bytes);
  }

  void spread(void* data, std::size_t bytes) const {
    if (rank_ != 0) exchange(Operation::receive, parent(), data_tag, data, bytes);
    for (int step = span() / 2; step > 0; step /= 2) {
      if (rank_ + step < size_)
        exchange(Operation::send, node_at(rank_ + step), data_tag, data, bytes);
    }
  }

  /// The routers have no flow control of their own, so the root waits until all are ready.
  void spread_by_routers(void* data, std::size_t bytes) const {
    Request request =
        request_for(rank_ == 0 ? Operation::long_multicast : Operation::receive_long_multicast,
                    size_ - 1, data_tag, data, bytes);
    request.handle = const_cast<int*>(others_);
    if (rank_ != 0) post(request);
    gather(bytes);
    if (rank_ == 0) post(request);
    wait(request);
  }

 private:
  int node_at(int rank) const {
    return others_ == nullptr ? (root_ + rank) % size_ : rank == 0 ? root_ : others_[rank - 1];
  }
  int parent() const { return node_at(rank_ - span()); }
  /// This node's subtree is the ranks from its own to this many later.
  int span() const {
    int span = 1;
    while (span < size_ && (rank_ & span) == 0) span *= 2;
    return span;
  }

  int root_;
  const int* others_;
  int size_, rank_ = 0;
};

}  // namespace

void weft_barrier() {
  const Communicating communicating;
  if (has_control_network()) {
    start_combine(Combine::bit_or, false, 0);
    for (std::uint64_t ignored = 0; !finish_combine(ignored);) wait_for_progress();
    return;
  }
  const Tree tree(0, nullptr, node_count() - 1);
  tree.gather();
  tree.spread(nullptr, 0);
}

void weft_broadcast(int root, void* data, std::size_t bytes) {
  const Communicating communicating;
  check_node(__func__, root);
  const Tree tree(root, nullptr, node_count() - 1);
  if (multicast_pays(bytes, node_count())) return tree.spread_by_routers(data, bytes);
  tree.spread(data, bytes);
}

void weft_multicast(int root, const int* to, int count, void* data, std::size_t bytes) {
  const Communicating communicating;
  check_node(__func__, root);
  if (count < 0) refuse("weft_multicast: the count %d is negative", count);
  for (int index = 0; index < count; ++index) {
    check_node(__func__, to[index]);
    if (to[index] == root) refuse("weft_multicast: the list holds the root, node %d", root);
  }
  if (count == 0) return;
  const Tree tree(root, to, count);
  if (bytes != 0 && has_multicast()) return tree.spread_by_routers(data, bytes);
  tree.spread(data, bytes);
}
