// Takes in frames, and acknowledges chunks.
#include <utility>

#include "transport/transport.hpp"

namespace weft::transport {
namespace {

/// The chunks before the first that has not been received.
Chunks unbroken(Chunks received) { return received & ~(received + 1); }

}  // namespace

void Transport::take_frame(Association& association, Header& frame, unsigned rail) {
  switch (frame.type) {
    case Type::data:
      return take_chunk(association, frame, rail);
    case Type::ack:
      return take_ack(association, reinterpret_cast<const Acknowledgement&>(frame), rail);
    case Type::probe:
      send_ack(association, rail, answers_probe);
      return;
    case Type::status:
      association.ack_rail = static_cast<std::uint8_t>(rail);
      if (const std::int32_t offset = distance(association.base, frame.number);
          offset >= 0 && offset < window_chunks) {
        association.paths[frame.rail].announced |= only(offset);
      }
  }
}

void Transport::take_chunk(Association& association, Header& frame, unsigned rail) {
  const std::int32_t offset = distance(association.base, frame.number);
  if (offset >= window_chunks) return;
  const bool is_duplicate = offset < 0 || has(association.received, offset);
  const bool is_first_copy = !frame.is(resent);
  // Acknowledgements go back the way that the status frames come, unless that has led to a loss.
  if (!policy_.announces_chunks || !is_first_copy)
    association.ack_rail = static_cast<std::uint8_t>(rail);
  // A rail keeps the order, so what was sent on it earlier and has not come is lost.
  if (policy_.announces_chunks && is_first_copy && offset >= 0)
    association.paths[rail].announced &= ~(only(offset) - 1);

  const bool had_gap = has_gap(association);
  if (is_duplicate) {
    ++counts_.duplicates;
  } else if (!store(association, frame)) {
    association.ack_is_due = true;  // Or the sender would take a full node for a dead one.
  } else if (distance(association.newest, frame.number) >= 0) {
    association.newest = frame.number;
  } else if (is_first_copy) {
    ++counts_.reordered;
  }

  const bool reports_gaps = (policy_.remedies & WEFT_DELAYED_GAP_ACKS) == 0;
  association.ack_is_due |= is_duplicate || ++association.chunks_to_ack >= 2 ||
                            (reports_gaps && (had_gap || has_gap(association)));
  if (!association.ack_is_due) return set_timer(association, association.ack_deadline, ack_delay());
  if (!send_ack(association, association.ack_rail, 0)) ready_.add(association);
}

// Returns false if there is no memory for it.
bool Transport::store(Association& association, Header& frame) {
  const std::int32_t offset = distance(association.base, frame.number);
  const bool may_deliver = delivery_ != Delivery::hold;
  const bool is_next = offset == 0 && association.held == nullptr;
  if (frame.is(to_window) ? is_next || !frame.is(in_order)
                          : is_next && may_deliver && frame.is(whole_message)) {
    association.received |= only(offset);
    consume(association, frame, true);
    note_held(association);
    return true;
  }
  // The chunk that the others wait for is always taken, or the memory would never come free.
  // Between the program's calls that goes for one chunk only: a loop of polls may see no other.
  const bool is_awaited =
      offset == 0 || (may_deliver && only(offset) == unbroken(association.received) + 1);
  if (holding_units_ > most_units_ && !is_awaited) return false;
  association.received |= only(offset);

  Chunk& chunk = make_chunk(frame.bytes, holding_units_);
  messaging::copy(&chunk.header, &frame, sizeof frame + frame.bytes);
  weft_compiler_barrier();
  const auto precedes = [&](const Chunk* other) {
    return other != nullptr && distance(other->header.number, frame.number) > 0;
  };
  Chunk** link = precedes(association.last_held) ? &association.last_held->next : &association.held;
  while (precedes(*link)) link = &(*link)->next;
  chunk.next = std::exchange(*link, &chunk);
  association.last_held = &chunk;
  note_held(association);
  return true;
}

void Transport::note_held(Association& association) {
  if (association.held == nullptr) return;
  association.has_news = true;
  holding_.add(association);
}

Chunks Transport::under_way(const Association& association) {
  Chunks announced = 0;
  for (unsigned rail = 0; rail < association.rails; ++rail)
    announced |= association.paths[rail].announced;
  return announced & ~association.received;
}

bool Transport::has_gap(const Association& association) {
  const Chunks received = association.received;
  return received != unbroken(received) &&
         (received & ~unbroken(received | under_way(association))) != 0;
}

bool Transport::send_ack(Association& association, unsigned rail, std::uint8_t flags) {
  const Acknowledgement ack{{.type = Type::ack,
                             .flags = flags,
                             .bytes = sizeof ack - sizeof(Header),
                             .number = association.base},
                            association.received,
                            under_way(association)};
  if (!send_control(association, rail, ack.header)) return false;
  association.ack_is_due = false;
  association.chunks_to_ack = 0;
  association.ack_deadline = never;
  association.reported_base = association.base;
  return true;
}

}  // namespace weft::transport
