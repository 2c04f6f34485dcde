// Cuts messages into chunks, and chooses a rail for each.
#include <algorithm>

#include "transport/transport.hpp"

namespace weft::transport {
namespace {

using messaging::copy;
using messaging::Envelope;
using messaging::Kind;

constexpr std::uint32_t most_queued_chunks = 2 * window_chunks;

std::uint8_t chunks_back(std::uint32_t number, std::uint32_t earlier) {
  return static_cast<std::uint8_t>(number - earlier < window_chunks ? number - earlier : 0);
}

/// The first rail from `first` on, going round, that has not failed; or `first` if all have.
unsigned live_rail(const Association& association, unsigned first) {
  for (unsigned step = 0; step < association.rails; ++step) {
    const unsigned rail = (first + step) % association.rails;
    if (!association.paths[rail].has_failed) return rail;
  }
  return first % association.rails;
}

/// Where to send a chunk that has timed out on `last`: the rail with the fewest time-outs in a row,
/// and of those the next, so that the peer's few retries are not spent on a dead one.
unsigned likeliest_rail(const Association& association, unsigned last) {
  unsigned best = live_rail(association, last + 1);
  for (unsigned rail = 0; rail < association.rails; ++rail) {
    if (association.paths[rail].errors < association.paths[best].errors) best = rail;
  }
  return best;
}

}  // namespace

void Transport::send(std::uint64_t destination, const void* header, const void* data,
                     std::size_t bytes) {
  const auto& envelope = *static_cast<const Envelope*>(header);
  if (envelope.kind == Kind::multicast) set_group(nullptr, 0);
  Association& association = association_with(messaging::source_of(destination));
  if (association.abandoned) return;

  const std::size_t first_bytes = std::min(bytes, chunk_bytes_ - sizeof envelope);
  Chunk* chunk = &add_chunk(association, sizeof envelope + first_bytes);
  chunk->is_counted = (destination & WEFT_UNCOUNTED) == 0;
  if (envelope.kind != Kind::more) begin_message(association, envelope, chunk->header);
  copy(chunk->header.data(), header, sizeof envelope);
  copy(chunk->header.data() + sizeof envelope, data, first_bytes);
  for (std::size_t offset = first_bytes; offset < bytes; offset += chunk_bytes_) {
    chunk = &add_chunk(association, std::min(bytes - offset, chunk_bytes_));
    copy(chunk->header.data(), static_cast<const char*>(data) + offset, chunk->header.bytes);
  }
  chunk->header.flags |= ends_fragment;
  if ((open_.missing -= std::min(bytes, open_.missing)) == 0) {
    chunk->header.flags |= ends_message;
    if (open_.stream_end != nullptr) *open_.stream_end = *open_.context_end = chunk->header.number;
    open_ = {};
  }
  if (transmit(association)) ready_.add(association);
  last_sent_to_ = &association;
  is_full_ = is_crowded(association);
}

bool Transport::is_crowded(const Association& association) const {
  // Chunks that wait only for a busy peer to take those before are no reason to keep others back.
  const bool is_flowing = !association.unacknowledged.empty();
  return !association.abandoned &&
         ((is_flowing && association.chunks > most_queued_chunks) || sending_units_ > most_units_);
}

bool Transport::update_fullness() {
  if (!is_full_ || is_crowded(*last_sent_to_)) return false;
  is_full_ = false;
  return true;
}

Chunk& Transport::add_chunk(Association& association, std::size_t bytes) {
  Chunk& chunk = make_chunk(bytes, sending_units_);
  chunk.header.number = association.next_number++;
  chunk.header.flags = policy_.has_streams ? 0 : in_order;
  association.unsent.push(chunk);
  ++association.chunks;
  return chunk;
}

void Transport::begin_message(Association& association, const Envelope& envelope, Header& first) {
  open_ = {&association, envelope.kind == Kind::eager ? envelope.length : 0};
  first.flags |= begins_message;
  if (envelope.kind > Kind::more && envelope.kind <= Kind::withdraw) first.flags |= in_order;
  if (!policy_.has_streams || envelope.kind > Kind::offer) return;
  const std::uint32_t context = envelope.context * 0x9e3779b1U >> 16;
  const std::uint32_t stream = context + static_cast<std::uint32_t>(envelope.tag);
  open_.stream_end = &association.stream_ends[stream % streams_];
  open_.context_end = &association.stream_ends[streams_ + context % streams_];
  first.after_stream = chunks_back(first.number, *open_.stream_end);
  first.after_context = chunks_back(first.number, *open_.context_end);
}

void Transport::put(Request& request) {
  Association& association = association_with(request.peer);
  association.puts.push(request);
  if (transmit(association)) ready_.add(association);
  deliver(false);
}

// The data of a long message is cut only as it can be sent, so that short ones need not wait for
// it.
bool Transport::cut_put(Association& association) {
  if (open_.association == &association || sending_units_ > most_units_) return false;
  Request& request = *association.puts.front();
  const std::size_t offset = association.put_offset;
  const std::size_t bytes = std::min(request.progress - offset, chunk_bytes_ - sizeof(WindowPlace));
  Header& header = add_chunk(association, sizeof(WindowPlace) + bytes).header;
  header.flags |= whole_message | to_window;
  new (header.data()) WindowPlace{offset & (~0ULL >> 8), request.remote & 0xff};
  copy(header.data() + sizeof(WindowPlace), static_cast<const char*>(request.data) + offset, bytes);
  if ((association.put_offset += bytes) == request.progress) {
    association.put_offset = 0;
    transferred_.push(association.puts.pop());
  }
  return true;
}

bool Transport::transmit(Association& association) {
  bool waits = association.ack_is_due && !send_ack(association, association.ack_rail, 0);
  if (association.abandoned) return waits;
  if (association.probe_is_due) {
    // Each probe tries the next rail that has not failed.
    association.probe_is_due = !send_control(
        association, live_rail(association, association.silence), {.type = Type::probe});
    waits |= association.probe_is_due;
  }
  // A failed path is tried only while there is data to send, so that an idle node stays asleep.
  for (unsigned rail = 0; rail < association.rails && association.chunks != 0; ++rail) {
    Path& path = association.paths[rail];
    if (path.has_failed && weft_clock() >= path.next_probe &&
        send_control(association, rail, {.type = Type::probe})) {
      path.next_probe = weft_clock() + path.timeout;
    }
  }
  if (association.to_resend != 0) waits |= resend(association);
  if (association.to_resend == 0) waits |= send_new(association);
  return waits;
}

bool Transport::resend(Association& association) {
  for (Chunk* chunk = association.unacknowledged.front(); association.to_resend != 0;
       chunk = chunk->next) {
    if (chunk->state == Chunk::State::in_flight) continue;
    // A fast retransmission does not wait for the window.
    const bool timed_out = chunk->state == Chunk::State::timed_out;
    const unsigned rail =
        timed_out ? likeliest_rail(association, chunk->rail) : live_rail(association, chunk->rail);
    if (timed_out && !association.paths[rail].has_room()) return false;
    if (!ports_[rail]->has_room(Port::bulk)) return true;
    chunk->header.flags |= resent;
    --association.to_resend;
    ++counts_.retransmissions;
    launch(association, *chunk, rail);
  }
  return false;
}

bool Transport::send_new(Association& association) {
  const unsigned choices = policy_.uses_all_rails ? association.rails : 1;
  const bool announces = policy_.announces_chunks && association.rails > 1;
  bool waits = false;
  for (unsigned tries = 0; tries++ < choices;) {
    if (association.unsent.empty() && association.puts.empty()) return false;
    if (association.unsent.empty() && !cut_put(association)) return true;
    Chunk& chunk = *association.unsent.front();
    if (distance(association.peer_base, chunk.header.number) >= window_chunks) {
      // The news that the window has opened may be lost, so it is asked for.
      if (association.unacknowledged.empty() && association.probe_deadline == never)
        set_timer(association, association.probe_deadline, association.paths[0].timeout);
      return false;
    }
    const unsigned rail = live_rail(association, association.next_rail);
    if (policy_.uses_all_rails) association.next_rail = static_cast<std::uint8_t>(rail + 1);
    if (!association.paths[rail].has_room()) continue;
    const Header status{.type = Type::status,
                        .number = chunk.header.number,
                        .rail = static_cast<std::uint8_t>(rail)};
    if (!ports_[rail]->has_room(Port::bulk) ||
        (announces && !send_control(association, fastest_rail(association), status))) {
      waits = true;
      continue;
    }
    association.unacknowledged.push(association.unsent.pop());
    ++counts_.chunks;
    launch(association, chunk, rail);
    tries = 0;
  }
  return waits;
}

void Transport::launch(Association& association, Chunk& chunk, unsigned rail) {
  Path& path = association.paths[rail];
  const std::uint64_t counting = std::exchange(chunk.is_counted, false) ? 0 : WEFT_UNCOUNTED;
  ports_[rail]->send(Port::bulk, static_cast<std::uint32_t>(association.peer) | counting,
                     chunk.header);
  chunk.state = Chunk::State::in_flight;
  chunk.rail = static_cast<std::uint8_t>(rail);
  chunk.time = weft_clock();
  if (path.flight++ == 0) set_timer(association, path.deadline, timeout_on(association, path));
}

bool Transport::send_control(const Association& association, unsigned rail, const Header& frame) {
  if (!ports_[rail]->has_room(Port::control)) return false;
  ports_[rail]->send(Port::control, static_cast<std::uint32_t>(association.peer) | WEFT_UNCOUNTED,
                     frame);
  return true;
}

unsigned Transport::fastest_rail(const Association& association) {
  const auto rank = [](const Path& path) { return std::pair(path.errors != 0, path.quickest); };
  const Path* paths = association.paths;
  return static_cast<unsigned>(
      std::ranges::min_element(paths, paths + association.rails, {}, rank) - paths);
}

}  // namespace weft::transport
