#include "network/router/calendar.hpp"

#include <bit>

namespace weft::network {

[[gnu::noinline]] Agenda& Calendar::open(Cycle cycle) {
  if (cycle < due_) post(cycle);
  const bool is_near = cycle - now_ < near_cycles;
  Agenda*& agenda = is_near ? near_[cycle % near_cycles] : far_[cycle];
  if (agenda != nullptr) return *agenda;
  near_bits_ |= std::uint64_t{is_near} << cycle % near_cycles;
  if (spare_.empty()) return *(agenda = &agendas_.emplace_back());
  agenda = spare_.back();
  spare_.pop_back();
  return *agenda;
}

Cycle Calendar::first() const {
  if (near_bits_ == 0) return far_.empty() ? sim::never : far_.begin()->first;
  const std::uint64_t ahead = std::rotr(near_bits_, static_cast<int>(now_ % near_cycles));
  return now_ + static_cast<Cycle>(std::countr_zero(ahead));
}

void Calendar::post(Cycle cycle) {
  due_ = cycle;
  partition_.post(sender_, clock_.time_of(cycle), *this, cycle);
}

void Calendar::handle(std::uint64_t cycle) {
  if (cycle != due_) return;
  do {
    work_on(due_);
    due_ = first();
    if (due_ == sim::never) return;
  } while (partition_.try_advance(clock_.time_of(due_)));
  post(due_);
}

void Calendar::work_on(Cycle cycle) {
  now_ = cycle;
  for (; !far_.empty() && far_.begin()->first - now_ < near_cycles; far_.erase(far_.begin())) {
    near_[far_.begin()->first % near_cycles] = far_.begin()->second;
    near_bits_ |= std::uint64_t{1} << far_.begin()->first % near_cycles;
  }
  Agenda& agenda = *near_[now_ % near_cycles];
  worker_.work(agenda);
  agenda.deliveries.clear();
  agenda.notices.clear();
  agenda.credits.clear();
  agenda.arrivals.clear();
  agenda.bodies.clear();
  agenda.heads.clear();
  agenda.senders.clear();
  near_[now_ % near_cycles] = nullptr;
  near_bits_ &= ~(std::uint64_t{1} << now_ % near_cycles);
  spare_.push_back(&agenda);
}

}  // namespace weft::network
