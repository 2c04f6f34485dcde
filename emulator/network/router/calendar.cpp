#include "network/router/calendar.hpp"

namespace weft::network {

Agenda& Calendar::open(Cycle cycle) {
  if (cycle < due_) post(cycle);
  const auto next = agendas_.lower_bound(cycle);
  if (next != agendas_.end() && next->first == cycle) return next->second;
  if (spare_.empty()) return agendas_.try_emplace(next, cycle)->second;
  spare_.back().key() = cycle;
  Agenda& agenda = agendas_.insert(next, std::move(spare_.back()))->second;
  spare_.pop_back();
  return agenda;
}

void Calendar::post(Cycle cycle) {
  due_ = cycle;
  partition_.post(sender_, clock_.time_of(cycle), *this, cycle);
}

void Calendar::handle(std::uint64_t cycle) {
  if (cycle != due_) return;
  do {
    work_on_first();
    due_ = agendas_.empty() ? sim::never : agendas_.begin()->first;
    if (due_ == sim::never) return;
  } while (partition_.try_advance(clock_.time_of(due_)));
  post(due_);
}

void Calendar::work_on_first() {
  now_ = agendas_.begin()->first;
  Agenda& agenda = agendas_.begin()->second;
  worker_.work(agenda);
  agenda.deliveries.clear();
  agenda.notices.clear();
  agenda.credits.clear();
  agenda.arrivals.clear();
  agenda.bodies.clear();
  agenda.heads.clear();
  agenda.senders.clear();
  spare_.push_back(agendas_.extract(agendas_.begin()));
}

}  // namespace weft::network
