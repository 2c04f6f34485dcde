// The active messages that matching layers exchange.
#pragma once

#include <cstddef>
#include <cstdint>

#include "messaging/active_messages.hpp"

namespace weft::messaging {

enum class Kind : std::uint8_t {
  // These are numbered, and take effect in the order sent.
  eager,     ///< A message, with its first fragment.
  offer,     ///< A message whose data waits at the sender. Carries a Transfer.
  more,      ///< The next fragment of an eager message.
  withdraw,  ///< Takes back an offer, if it has not matched. Carries a Transfer.

  accept,     ///< Asks for an offer's data, in the window `tag`. Carries a Transfer.
  withdrawn,  ///< Carries a Transfer.
  credit,     ///< Gives back `length` units.
  multicast,  ///< Fragment number `sequence` of a message.
};

struct Envelope {
  static constexpr unsigned most_credit = 255;

  Kind kind;
  std::uint8_t credit;  ///< Units of the sender's buffer that are free again.
  std::uint16_t sequence;
  std::int32_t tag;
  Context context;
  std::uint32_t length;
  std::uint64_t label;
};
static_assert(sizeof(Envelope) == header_bytes);

struct Transfer {
  Request* send;  ///< An address on the sending node.
  std::size_t bytes;
};

/// An active message that has to wait, for its turn or for a receive. Its data follows it.
struct Arrival {
  Arrival* next;
  Arrival* more;  ///< The message's next fragment.
  std::int32_t source;
  std::uint32_t bytes;
  Envelope envelope;

  const void* data() const { return this + 1; }
  const Transfer& transfer() const { return *static_cast<const Transfer*>(data()); }
};

}  // namespace weft::messaging
