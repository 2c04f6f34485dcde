// The receiver's side of an overflow. See overflow.hpp.
#include "messaging/matcher.hpp"

namespace weft::messaging {
namespace {

/// Whether a receive or probe that matches a trial can have no use for an earlier message.
bool is_due(const Request& request, const Envelope& trial) {
  return request.tag != any || (trial.length & first_in_context) != 0;
}

std::uint64_t scrambled_clock() { return weft_clock() * 0x9e3779b97f4a7c15 >> 32; }

}  // namespace

void Matcher::take_trial(Peer& peer, const Envelope& envelope, const void* data,
                         std::size_t bytes) {
  Overflow& overflow = overflow_of(peer);
  if (!std::exchange(overflow.peer_withholds, true)) withholders_.push(overflow);
  news_ = true;  // For probes.
  if (Request* request = first_receive_for(peer.id, envelope)) {
    if (!is_due(*request, envelope)) return give_verdict(overflow, Verdict::too_soon);
    give_verdict(overflow, Verdict::taken);
    give(*request, peer, envelope, data, bytes);
  } else if ((envelope.length & may_park) != 0) {
    overflow.parked = &Arrival::keep(pool_, peer.id, envelope, data, bytes);
    overflow.probes_missed = 0;
  } else {
    give_verdict(overflow, Verdict::declined);
  }
}

void Matcher::take_recall(Peer& peer) {
  if (peer.overflow->parked != nullptr) turn_out_parked(*peer.overflow, Verdict::declined);
}

void Matcher::take_note(Overflow& overflow) {
  overflow.awaits_note = false;
  set_due(overflow);
}

void Matcher::take_caught_up(Peer& peer) {
  if (std::exchange(peer.overflow->peer_withholds, false)) withholders_.remove(*peer.overflow);
}

void Matcher::give_verdict(Overflow& overflow, Verdict verdict) {
  overflow.verdict = verdict;
  if (verdict != Verdict::taken) {
    overflow.asked = Overflow::no_question;
    news_ = true;  // A probe that waits has to ask again.
  }
  set_due(overflow);
}

void Matcher::turn_out_parked(Overflow& overflow, Verdict verdict) {
  std::exchange(overflow.parked, nullptr)->discard(pool_);
  give_verdict(overflow, verdict);
}

Arrival& Matcher::take_parked(Overflow& overflow) {
  give_verdict(overflow, Verdict::taken);
  return *std::exchange(overflow.parked, nullptr);
}

Overflow* Matcher::first_withholder(const Request& request) {
  if (request.peer == any) return withholders_.front();
  Overflow* overflow = peers_[request.peer].overflow;
  return overflow != nullptr && overflow->peer_withholds ? overflow : nullptr;
}

void Matcher::receive_or_ask(Request& request) {
  for (Overflow* overflow = first_withholder(request); overflow != nullptr;
       overflow = next_withholder(request, *overflow)) {
    const Arrival* parked = overflow->parked;
    if (parked == nullptr || !request.key().takes(parked->key())) continue;
    if (is_due(request, parked->envelope)) return receive_waiting(request, take_parked(*overflow));
    turn_out_parked(*overflow, Verdict::too_soon);
  }
  request.stage = Stage::asking;
  posted_.push(request);
  asking_.push(request);
  has_backlog_ = true;
}

Arrival* Matcher::probe_parked(const Request& request) {
  const Overflow::Question question{Kind::wonder, request.context, request.tag};
  for (Overflow* overflow = first_withholder(request); overflow != nullptr;
       overflow = next_withholder(request, *overflow)) {
    if (Arrival* parked = overflow->parked) {
      if (request.key().takes(parked->key()) && is_due(request, parked->envelope)) {
        overflow->grace = least(overflow->grace, 2 * overflow->probes_missed + 2);
        return request.operation == Operation::claim ? &take_parked(*overflow) : parked;
      }
      if (overflow->probes_missed++ < overflow->grace) {
        news_ = true;  // A probe that waits has to go on missing.
        continue;
      }
      ++overflow->grace;
      turn_out_parked(*overflow, Verdict::declined);
    }
    if (overflow->asked == question) continue;
    // Any fixed choice could fall in step with a loop of probes, and leave one out for ever.
    if (scrambled_clock() % ++overflow->wonders_offered == 0) overflow->wonder = question;
    if (!overflow->awaits_note) set_due(*overflow);
  }
  return nullptr;
}

void Matcher::ask(Overflow& overflow, Overflow::Question question) {
  if (std::exchange(overflow.asked, question) == question) return;
  overflow.awaits_note |= question.kind == Kind::wonder;
  Envelope envelope = Envelope::bare(question.kind);
  envelope.context = question.context;
  envelope.tag = question.tag;
  transmit(overflow.peer, envelope);
}

bool Matcher::send_verdict_or_wonder(Overflow& overflow) {
  if (overflow.verdict != Verdict::none) {
    Envelope envelope = Envelope::bare(Kind::verdict);
    envelope.length = static_cast<std::uint32_t>(std::exchange(overflow.verdict, Verdict::none));
    transmit(overflow.peer, envelope);
    return true;
  }
  if (overflow.wonder == Overflow::no_question || overflow.awaits_note) return false;
  // One that waits may have lost.
  if (std::exchange(overflow.wonders_offered, 0) > 1) news_ = true;
  ask(overflow, std::exchange(overflow.wonder, Overflow::no_question));
  return true;
}

// If the driver fills up, the next call starts again, and passes over those that have been asked.
void Matcher::send_wants() {
  Request& request = *asking_.front();
  for (Overflow* overflow = first_withholder(request); overflow != nullptr;
       overflow = next_withholder(request, *overflow)) {
    if (driver_.is_full()) return;
    ask(*overflow, {Kind::want, request.context, request.tag});
  }
  asking_.pop().stage = Stage::posted;
}

}  // namespace weft::messaging
