#include "messaging/dma_driver.hpp"

namespace weft::messaging {

DmaDriver::DmaDriver(Pool& pool, std::size_t longest_data)
    : pool_(pool),
      inbox_(pool.buffers_begin(), pool.buffers_end(), dma_buffer_bytes(longest_data)) {
  dma_port::attach(inbox_);
  windows_ = Windows(inbox_.windows);
}

void DmaDriver::send(std::uint64_t destination, const void* header, const void* data,
                     std::size_t bytes) {
  for (; retired_[requests] != sent_[requests]; ++retired_[requests]) {
    Staged& old = staged_.pop();
    pool_.give_back(&old, old.block_bytes);
  }
  const std::size_t length = header_bytes + bytes, block_bytes = sizeof(Staged) + length;
  auto* staged = new (pool_.take(block_bytes)) Staged{nullptr, block_bytes};
  staged_.push(*staged);
  auto* message = reinterpret_cast<Word*>(staged + 1);
  for (std::size_t word = 0; word < header_bytes / 8; ++word)
    message[word] = static_cast<const Word*>(header)[word];
  copy(message + header_bytes / 8, data, bytes);
  dma_port::send(destination, message, length << WEFT_DMA_LENGTH_SHIFT);
  if (has_room(requests)) return;
  weft_fence();
  read_sent();
  is_full_ = !has_room(requests);
}

void DmaDriver::set_group(const std::int32_t* nodes, std::size_t count) {
  dma_port::add_to_group(nodes, count);
}

int DmaDriver::open_window(Request& request) {
  const int window = windows_.open(request);
  if (window >= 0)
    dma_port::open_window(
        request.data, request.progress << WEFT_DMA_LENGTH_SHIFT | static_cast<unsigned>(window));
  return window;
}

void DmaDriver::put(Request& request) {
  waiting_puts_.push(request);
  advance_puts();
}

void DmaDriver::advance_puts() {
  for (; retired_[replies] != sent_[replies]; ++retired_[replies])
    handlers_->transfer_done(moving_puts_.pop());
  while (!waiting_puts_.empty() && has_room(replies)) {
    Request& request = waiting_puts_.pop();
    moving_puts_.push(request);
    std::uint64_t destination = static_cast<std::uint32_t>(request.peer) | WEFT_UNCOUNTED;
    if (request.operation == Operation::long_multicast) {
      destination = destination_of_multicast(request);
      name_group_of(request);
    }
    dma_port::send(destination, request.data,
                   request.progress << WEFT_DMA_LENGTH_SHIFT | WEFT_DMA_AS_REPLY |
                       WEFT_DMA_TO_WINDOW | request.remote);
  }
}

void DmaDriver::poll() {
  dma_port::look(inbox_);
  handle_news();
}

void DmaDriver::wait(std::uint64_t conditions) {
  dma_port::await(inbox_, conditions);
  handle_news();
}

// The kernel's interrupt handler may write to the inbox at any time. A fence comes just before each
// use of it, so the result does not depend on how far the emulator lets the hart run ahead.
void DmaDriver::handle_news() {
  weft_fence();
  if (!inbox_.news) return;
  inbox_.news = false;
  for (; inbox_.taken != inbox_.delivered; ++inbox_.taken) {
    const std::uint64_t completion = inbox_.ring[inbox_.taken % Inbox::capacity];
    if ((completion & WEFT_DMA_BUFFER_FULL) != 0) {
      const auto* buffer =
          reinterpret_cast<const Word*>(completion & ~std::uint64_t{WEFT_DMA_COMPLETION_FLAGS});
      handlers_->message_arrived(source_of(buffer[0]), buffer + 1, buffer[0] >> WEFT_LENGTH_SHIFT);
    } else {
      handlers_->transfer_done(*std::exchange(windows_[completion / 8], nullptr));
    }
    weft_fence();
  }
  read_sent();
  if (inbox_.stalled) dma_port::resume();
  if (is_full_) is_full_ = !has_room(requests);
  if (!moving_puts_.empty()) advance_puts();
}

}  // namespace weft::messaging
