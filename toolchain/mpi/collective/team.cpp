#include "mpi/collective/team.hpp"

namespace weft::mpi {

Team::Step::Step(const Team& team, Operation operation, const Envelope& envelope, const void* data,
                 std::size_t bytes, const int* nodes)
    : bytes_(envelope.node == Envelope::nowhere ? 0 : bytes),
      blocking_(team.blocking_),
      storage_(team.storage_) {
  wire.handle = const_cast<int*>(nodes);
  post(wire, operation, envelope, data, bytes, static_cast<std::uint64_t>(storage_));
}

bool Team::Step::try_finish() const {
  if (blocking_) wait_for(wire);
  return wire.done();
}

void Team::Step::check_further() const {
  const auto sent = static_cast<Storage>(wire.label);
  if (wire.length != bytes_) {
    defer(
        describe(wire.length > bytes_ ? MPI_ERR_TRUNCATE : MPI_ERR_COUNT,
                 "the ranks' counts or types differ: rank %d sent %zu bytes, and %zu were expected",
                 Label::rank(wire.label), wire.length, bytes_));
  } else if (bytes_ != 0 && sent != Storage::raw && storage_ != Storage::raw) {
    if (const int error = type_mismatch(sent, storage_)) defer(error);
  }
}

Team::Step Team::multicast(Operation operation, Array<int>& nodes, const void* data,
                           std::size_t bytes) const {
  // None means all.
  for (int rank = 0; size() < messaging::node_count() && rank < size(); ++rank) {
    if (rank != rank_) nodes.push_back(group_->node_of(rank));
  }
  return {*this, operation, {comm_->context + 1, nodes.count(), tag_ + 1, rank_},
          data,  bytes,     nodes.data()};
}

Team::Step Team::receive_multicast(Operation operation, int from, void* data,
                                   std::size_t bytes) const {
  return {
      *this, operation, {comm_->context + 1, group_->node_of(from), tag_ + 1, rank_}, data, bytes};
}

Task exchange(const Team& team, int to, const void* out, std::size_t out_bytes, int from, void* in,
              std::size_t in_bytes) {
  const Team::Step receipt = team.receive(from, in, in_bytes);
  co_await team.send(to, out, out_bytes);
  co_await receipt;
}

Task send_directly(const Team& team, int to, Packed data) {
  Message message;
  message.send(std::move(data), team.envelope(to));
  co_await Completion(message.wire);
}

Task receive_directly(const Team& team, int from, Buffer buffer) {
  Message message;
  message.receive(buffer, team.envelope(from));
  co_await Completion(message.wire);
  if (const int error = message.finish(nullptr)) defer(error);
}

std::uint64_t combine(messaging::Combine how, bool scan, std::uint64_t value) {
  messaging::start_combine(how, scan, value);
  wait_until([&] { return messaging::finish_combine(value); });
  return value;
}

}  // namespace weft::mpi
