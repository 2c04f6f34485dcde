// A piece of work for the matching layer. It is also the descriptor that the program hands to the
// coprocessor, so it stays in place and untouched from `post` until `done`.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::messaging {

inline constexpr std::int32_t any = -1;  ///< As the peer or tag of a receive or probe.

/// Contexts keep libraries and communicators apart.
using Context = std::uint32_t;
inline constexpr Context native_context = 0;
inline constexpr Context native_collective_context = 1;
inline constexpr Context channel_context = 2;
inline constexpr Context first_mpi_context = 8;

enum class Operation : std::uint8_t {
  send,              ///< Done when the buffer is free again. The machine file picks the protocol.
  synchronous_send,  ///< Done only once a receive has matched.
  /// One copy to many nodes, copied by the routers. It has no place in the order of messages and
  /// no flow control: give it a tag that no other multicast under way has, and pace the senders.
  multicast,
  receive,
  probe,            ///< Done at once. Describes the first waiting message that matches, if any.
  claim,            ///< A probe that also takes the message out of matching, and sets `handle`.
  receive_claimed,  ///< Receives the message in `handle`.
  cancel,  ///< Done at once. Tries to withdraw the request in `handle`, which will be done too.
};

enum class Outcome : std::uint8_t {
  ok,
  truncated,  ///< The message was longer than the buffer, which holds its beginning.
  not_found,  ///< Of a probe or claim.
  cancelled,
};

struct Request {
  Operation operation;
  Outcome outcome;  ///< Set when done.
  bool finished;    ///< Read it through `done`.
  bool held;        ///< The matching layer's own.
  Context context;
  /// The other node, or WEFT_TO_LINK plus the number of a link. When a receive, probe or claim is
  /// done, `peer`, `tag`, `label` and `length` describe the message that matched.
  std::int32_t peer;
  std::int32_t tag;     ///< Not negative, except `any`.
  std::uint64_t label;  ///< Travels with the message, for the sender's library to use.
  void* data;
  std::size_t bytes;   ///< Of the message to send, or of the buffer to receive into.
  std::size_t length;  ///< Of the whole message that matched.
  /// See Operation. For a multicast, `peer` int32 node numbers, or null for all other nodes.
  void* handle;

  // The matching layer's own. They need no initial value.
  Request* next;
  std::size_t progress;
  std::uint64_t remote;

  bool is_inquiry() const { return operation == Operation::probe || operation == Operation::claim; }
  bool done() const { return __atomic_load_n(&finished, __ATOMIC_RELAXED); }
};

}  // namespace weft::messaging
