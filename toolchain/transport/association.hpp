// What a node's transport knows of one peer. It is made on first use.
#pragma once

#include <cstdint>

#include "messaging/basics.hpp"
#include "messaging/request.hpp"
#include "transport/frame.hpp"
#include "transport/path.hpp"

namespace weft::transport {

/// A chunk that waits to be sent, acknowledged or delivered. Its data follows it.
struct Chunk {
  enum class State : std::uint8_t { unsent, in_flight, reported_missing, timed_out };

  Chunk* next = nullptr;
  /// When it was sent; or, at the receiver, since when its message has been held back.
  std::uint64_t time = 0;
  State state = State::unsent;
  std::uint8_t rail = 0, misses = 0;
  bool is_counted = false;  ///< As one of the report's messages.
  alignas(Word) Header header;

  std::size_t block_bytes() const { return sizeof(Chunk) + header.bytes; }
};
static_assert(offsetof(Chunk, header) % 8 == 0 &&
              offsetof(Chunk, header) + sizeof(Header) == sizeof(Chunk));

struct Association;

/// An association's place in a Roster.
struct Membership {
  Association* next = nullptr;
  bool is_member = false;
};

struct Association {
  /// So that the zeros in `stream_ends` lie before every window.
  static constexpr std::uint32_t first_number = window_chunks;

  std::int32_t peer = 0;  ///< A node, or WEFT_TO_LINK plus a link.
  std::uint8_t rails = 0;
  bool abandoned = false;
  Path* paths = nullptr;
  Association* next_in_bucket = nullptr;
  Membership ready, timed, holding;

  // Sending.
  std::uint32_t next_number = first_number;
  std::uint32_t peer_base = first_number;  ///< The start of the peer's window.
  std::uint32_t chunks = 0;                ///< In these two lists.
  messaging::List<Chunk> unsent, unacknowledged;
  std::uint32_t to_resend = 0;
  std::uint32_t silence = 0;  ///< Time-outs since the last acknowledgement.
  std::uint64_t backoff = 0;  ///< The least time-out, doubled for each of those.
  std::uint8_t next_rail = 0;
  bool probe_is_due = false;
  std::uint64_t probe_deadline = never;  ///< While the peer's window is closed.
  /// The last chunk of each stream, and then of each class of contexts.
  std::uint32_t* stream_ends = nullptr;
  messaging::List<messaging::Request> puts;
  std::size_t put_offset = 0;

  // Receiving.
  std::uint32_t base = first_number;  ///< The oldest chunk that has not been delivered.
  std::uint32_t reported_base = first_number, newest = first_number;
  Chunks received = 0, delivered = 0;
  Chunks in_turn = 0;          ///< Delivered after all the earlier messages of their context.
  Chunk* held = nullptr;       ///< In order of number.
  Chunk* last_held = nullptr;  ///< Or null, if that is not known.
  char* assembly = nullptr;
  std::uint16_t assembled = 0;
  std::uint16_t next_sequence = 0;  ///< As the matching layer counts.
  bool is_in_message = false;       ///< Part of a message has been delivered.
  bool has_news = false;            ///< `held` has changed.
  bool ack_is_due = false;
  std::uint8_t ack_rail = 0, chunks_to_ack = 0;
  std::uint64_t ack_deadline = never;

  bool is_delivered(std::int32_t offset) const { return offset < 0 || has(delivered, offset); }
};

/// A queue of associations, each at most once.
template <Membership Association::*Place>
class Roster {
 public:
  void add(Association& association) {
    Membership& place = association.*Place;
    if (place.is_member) return;
    place = {nullptr, true};
    *end_ = &association;
    end_ = &place.next;
  }

  /// Visits every member, and keeps those for which `visit` returns true.
  template <class Visit>
  void sift(Visit visit) {
    Association* next = first_;
    first_ = nullptr;
    end_ = &first_;
    while (next != nullptr) {
      Association& association = *next;
      next = (association.*Place).next;
      (association.*Place).is_member = false;
      if (visit(association)) add(association);
    }
  }

 private:
  Association* first_ = nullptr;
  Association** end_ = &first_;
};

}  // namespace weft::transport
