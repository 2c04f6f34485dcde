// What two nodes do once one has filled its share of the other's buffer.
//
// The sender then withholds its messages, and sends them in order as credit comes back. The
// receiver may need a later one first, so the sender also puts them on trial, one at a time: it
// offers one out of turn, and the receiver takes it if a receive is due to have it, or else
// declines. The receiver parks the last such offer, in case a receive or probe for it comes.
//
// Only the oldest message of a context and tag can be due. It becomes a candidate for a trial when
// it comes to be the oldest, and again whenever the receiver says that it wants such a message.
#pragma once

#include "messaging/match_queue.hpp"
#include "messaging/peers.hpp"
#include "messaging/wire.hpp"

namespace weft::messaging {

using DueChain = Chain<Request, &Request::next_due, &Request::back_due>;

struct Overflow {
  /// A `want` or a `wonder`.
  struct Question {
    Kind kind;
    Context context;
    std::int32_t tag;

    bool operator==(const Question&) const = default;
  };
  static constexpr Question no_question{Kind::eager, 0, 0};

  Overflow(Pool& pool, Peer& other) : peer(other), withheld(pool) {}

  Peer& peer;
  Overflow *next_due = nullptr, **back_due = nullptr;
  bool is_due = false;  ///< There may be something to tell the peer.

  // As the sender.
  MatchQueue<Request, &Request::next_withheld, &Request::back_withheld> withheld;
  DueChain candidates;
  Request* on_trial = nullptr;  ///< Null again if its accept overtakes the verdict.
  bool awaits_verdict = false, may_be_parked = false, trial_is_cancelled = false;
  bool is_urgent = false;  ///< Some candidate is more than a probe's guess.
  bool owes_caught_up = false, owes_note = false;

  // As the receiver.
  Overflow *next = nullptr, **back = nullptr;
  bool peer_withholds = false, awaits_note = false;
  Arrival* parked = nullptr;        ///< No posted receive matches it.
  Verdict verdict = Verdict::none;  ///< Yet to be sent.
  Question wonder = no_question;    ///< Likewise.
  Question asked = no_question;     ///< The peer remembers it until a trial fails.
  unsigned wonders_offered = 0;     ///< `wonder` is one of so many, picked at random.
  /// A parked offer outlasts this many probes for something else. That grows with each that is
  /// turned out, so that a loop of different probes comes to see all its messages.
  unsigned grace = 0, probes_missed = 0;
};

}  // namespace weft::messaging
