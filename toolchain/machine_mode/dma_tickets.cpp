// The steps that move a message whole. See messaging/ticket.hpp.
#include <weft/hardware.h>

#include <utility>

#include "machine_mode/dma.hpp"
#include "messaging/ticket.hpp"

namespace weft::machine_mode {
namespace {

using messaging::Inbox;
using messaging::Ticket;

/// How long a ticket waits for the driver: enough for a program to get from one call to the next.
constexpr std::uint64_t grace_cycles = 1000;

std::uint32_t source_of_ticket(std::uint64_t buffer) {
  return static_cast<std::uint32_t>(
      messaging::source_of(*reinterpret_cast<const std::uint64_t*>(buffer)));
}

}  // namespace

void Dma::set_up_tickets() {
  if (inbox_->windows < 4 || inbox_->queue_depth < 2) inbox_->longest_whole = 0;
  if (inbox_->longest_whole == 0) return;
  --inbox_->queue_depth;
  ticket_windows_ = messaging::least(inbox_->windows / 4, most_ticket_windows);
  first_ticket_window_ = inbox_->windows -= ticket_windows_;
  // Landings always have a quarter of the memory, and buffers half.
  landings_begin_ = landings_end_ = buffers_begin_;
  buffers_begin_ += (buffers_end_ - buffers_begin_) / 4;
}

void Dma::take_ticket(std::uint64_t buffer) {
  Ticket& ticket = Ticket::in(buffer);
  if (ticket.step == Ticket::Step::returned) return queue_errand(replies, buffer);
  ticket.receive = nullptr;
  if (!can_deliver()) return queue_errand(requests, buffer);
  deliver(buffer | WEFT_DMA_BUFFER_FULL);
  if (inbox_->is_attended || is_in_grace()) return;
  programs_alarm_ = weft_read(WEFT_ALARM);
  weft_write(WEFT_ALARM, grace_ends_at_ = weft_clock() + grace_cycles);
  steady_interest_ |= WEFT_ON_ALARM;
}

void Dma::end_grace() {
  steady_interest_ &= ~std::uint64_t{WEFT_ON_ALARM};
  if (weft_read(WEFT_ALARM) == grace_ends_at_) weft_write(WEFT_ALARM, programs_alarm_);
  if (!inbox_->is_attended) take_back_tickets();
}

void Dma::take_back_tickets() {
  for (std::uint32_t left = messaging::least(inbox_->delivered - inbox_->taken, Inbox::capacity);
       left != 0; --left) {
    std::uint64_t& completion = inbox_->ring[(inbox_->delivered - left) % Inbox::capacity];
    const std::uint64_t buffer = messaging::without_flags(completion);
    if (!is_buffer(buffer) || Ticket::in(buffer).step != Ticket::Step::offered) continue;
    completion = Inbox::nothing;
    queue_errand(requests, buffer);
  }
}

void Dma::fetch(std::uint64_t buffer) {
  if (is_in_grace()) end_grace();
  if (is_buffer(buffer)) queue_errand(requests, buffer);
  update_interest();
}

void Dma::queue_errand(Lane lane, std::uint64_t buffer) {
  push(errands_[lane].waiting, buffer);
  has_errands_ = true;
}

bool Dma::run_errands() {
  const Errands &returns = errands_[requests], &transfers = errands_[replies];
  if (returns.current == 0 && !returns.waiting.empty()) return_ticket();
  if (transfers.current == 0 && !transfers.waiting.empty()) send_data();
  has_errands_ = transfers.current != 0 || !returns.waiting.empty();
  return transfers.current != 0 || (returns.current != 0 && !returns.waiting.empty());
}

void Dma::return_ticket() {
  unsigned slot = 0;
  while (slot < ticket_windows_ && awaiting_data_[slot] != 0) ++slot;
  const std::uint64_t buffer = errands_[requests].waiting.first;
  Ticket& ticket = Ticket::in(buffer);
  if (slot == ticket_windows_ || (ticket.receive == nullptr && !find_landing(ticket))) return;
  check_(ticket.place, ticket.bytes, true);
  awaiting_data_[slot] = buffer;
  ticket.step = Ticket::Step::returned;
  ticket.window = static_cast<std::uint8_t>(first_ticket_window_ + slot);
  open_window(ticket.place, std::uint64_t{ticket.bytes} << WEFT_DMA_LENGTH_SHIFT | ticket.window);
  start_errand(requests, &ticket, messaging::returned_ticket_bytes << WEFT_DMA_LENGTH_SHIFT);
}

// The driver takes all that has landed at once, so the memory is simply used again when it is all
// free.
bool Dma::find_landing(Ticket& ticket) {
  const std::uint64_t end = landings_end_ + (std::uint64_t{ticket.bytes} + 7) / 8 * 8;
  lacks_landing_ = end > messaging::least(unused_end_, (landings_begin_ + buffers_end_) / 2);
  if (lacks_landing_) return false;
  ticket.place = reinterpret_cast<void*>(std::exchange(landings_end_, end));
  ++landings_;
  return true;
}

void Dma::free_landings() {
  for (std::uint32_t index = 0; index < taken_count(); ++index) {
    const std::uint64_t buffer =
        messaging::without_flags(inbox_->ring[(recycled_ + index) % Inbox::capacity]);
    if (!is_buffer(buffer)) continue;
    const Ticket& ticket = Ticket::in(buffer);
    if (ticket.step == Ticket::Step::landed && ticket.receive == nullptr && --landings_ == 0)
      landings_end_ = landings_begin_;
  }
}

void Dma::send_data() {
  const Ticket& ticket = Ticket::in(errands_[replies].waiting.first);
  check_(ticket.data, ticket.bytes, false);
  start_errand(replies, ticket.data,
               std::uint64_t{ticket.bytes} << WEFT_DMA_LENGTH_SHIFT | WEFT_DMA_AS_REPLY |
                   WEFT_DMA_TO_WINDOW | (ticket.window & WEFT_DMA_WINDOW_MASK));
}

void Dma::start_errand(Lane lane, const void* data, std::uint64_t command) {
  // Sends that have ended earlier would otherwise interrupt at once.
  if (lane == replies) read_sent();
  Errands& errands = errands_[lane];
  errands.current = pop(errands.waiting);
  errands.ends_at = inbox_->started[lane] + errands.done + 1;
  start(source_of_ticket(errands.current) | WEFT_UNCOUNTED, data, command);
}

void Dma::end_errand(Lane lane) {
  ++errands_[lane].done;
  const std::uint64_t buffer = std::exchange(errands_[lane].current, 0);
  if (lane == requests) return;
  Ticket::in(buffer).step = Ticket::Step::sent;
  pass_on(buffer | WEFT_DMA_BUFFER_FULL);
}

void Dma::take_data(std::uint64_t slot) {
  const std::uint64_t buffer = std::exchange(awaiting_data_[slot], 0);
  if (buffer == 0) return;
  if (errands_[requests].current == buffer) end_errand(requests);
  Ticket::in(buffer).step = Ticket::Step::landed;
  pass_on(buffer | WEFT_DMA_BUFFER_FULL);
}

}  // namespace weft::machine_mode
