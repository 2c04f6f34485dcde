// The sender's side of an overflow. See overflow.hpp.
#include "messaging/matcher.hpp"

namespace weft::messaging {
namespace {

Request* oldest_withheld(Overflow& overflow, Context context, std::int32_t tag) {
  return overflow.withheld.first_message({context, overflow.peer.id, tag});
}

void nominate(Overflow& overflow, Request* request, bool is_urgent = true) {
  if (request == nullptr) return;
  overflow.is_urgent |= is_urgent;
  if (std::exchange(request->stage, Stage::candidate) != Stage::candidate)
    overflow.candidates.push(*request);
}

}  // namespace

Overflow& Matcher::overflow_of(Peer& peer) {
  if (peer.overflow == nullptr) peer.overflow = &pool_.make<Overflow>(pool_, peer);
  return *peer.overflow;
}

void Matcher::set_due(Overflow& overflow) {
  if (!std::exchange(overflow.is_due, true)) due_overflows_.push(overflow);
  has_backlog_ = true;
}

void Matcher::withhold(Peer& peer, Request& request) {
  Overflow& overflow = overflow_of(peer);
  const bool is_oldest = oldest_withheld(overflow, request.context, request.tag) == nullptr;
  peer.withholds = true;
  request.stage = Stage::withheld;
  overflow.withheld.push(request);
  unanswered_.push(request);
  if (is_oldest) nominate(overflow, &request);
  set_due(overflow);
}

void Matcher::stop_withholding(Overflow& overflow, Request& request) {
  if (std::exchange(request.stage, Stage::offered) == Stage::candidate)
    overflow.candidates.remove(request);
  if (overflow.on_trial == &request) overflow.on_trial = nullptr;
  const bool was_first = oldest_withheld(overflow, request.context, any) == &request;
  overflow.withheld.remove(request);
  overflow.peer.withholds = !overflow.withheld.empty();
  nominate(overflow, oldest_withheld(overflow, request.context, request.tag));
  if (was_first) nominate(overflow, oldest_withheld(overflow, request.context, any));
  set_due(overflow);
}

void Matcher::cancel_withheld(Request& request) {
  Overflow& overflow = *peers_[request.peer].overflow;
  if (overflow.on_trial == &request) {
    overflow.trial_is_cancelled = true;
    return set_due(overflow);
  }
  stop_withholding(overflow, request);
  unanswered_.remove(request);
  finish(request, Outcome::cancelled);
}

void Matcher::take_question(Peer& peer, const Envelope& envelope) {
  Overflow& overflow = *peer.overflow;
  nominate(overflow, oldest_withheld(overflow, envelope.context, envelope.tag),
           envelope.kind == Kind::want);
  overflow.owes_caught_up = true;
  overflow.owes_note |= envelope.kind == Kind::wonder;
  set_due(overflow);
}

void Matcher::take_verdict(Overflow& overflow, Verdict verdict) {
  overflow.awaits_verdict = false;
  const bool is_cancelled = std::exchange(overflow.trial_is_cancelled, false);
  Request* request = std::exchange(overflow.on_trial, nullptr);
  if (request == nullptr) return;
  if (verdict == Verdict::taken) return stop_withholding(overflow, *request);
  if (is_cancelled) return cancel_withheld(*request);
  if (verdict == Verdict::too_soon) {
    nominate(overflow, oldest_withheld(overflow, request->context, any));
    nominate(overflow, request);
  }
}

// Sends one message, if there is any to send.
bool Matcher::send_withheld(Overflow& overflow) {
  Peer& peer = overflow.peer;
  if (overflow.candidates.empty()) overflow.is_urgent = false;
  if (std::exchange(overflow.owes_note, false)) {
    transmit(peer, Envelope::bare(Kind::noted));
  } else if (overflow.awaits_verdict) {
    const bool cannot_wait =
        overflow.is_urgent || overflow.trial_is_cancelled || peer.credit >= offer_cost;
    if (!cannot_wait || !std::exchange(overflow.may_be_parked, false)) return false;
    transmit(peer, Envelope::bare(Kind::recall));
  } else if (!peer.withholds) {
    if (!std::exchange(overflow.owes_caught_up, false)) return false;
    transmit(peer, Envelope::bare(Kind::caught_up));
  } else if (peer.credit >= offer_cost) {
    Request& request = *overflow.withheld.front();
    stop_withholding(overflow, request);
    unanswered_.remove(request);
    request.stage = Stage::under_way;
    send_in_turn(peer, request);
  } else if (!overflow.candidates.empty()) {
    Request& request = overflow.candidates.pop();
    request.stage = Stage::withheld;
    overflow.on_trial = &request;
    overflow.awaits_verdict = true;
    overflow.may_be_parked = !overflow.is_urgent || overflow.candidates.empty();
    Envelope envelope = Envelope::of(Kind::trial, request);
    envelope.length = 0;
    if (overflow.may_be_parked) envelope.length |= may_park;
    if (oldest_withheld(overflow, request.context, any) == &request)
      envelope.length |= first_in_context;
    transmit(peer, envelope, {&request, request.bytes});
  } else {
    return false;
  }
  return true;
}

}  // namespace weft::messaging
