#include "machine_mode/dma.hpp"

#include <weft/hardware.h>

#include "messaging/basics.hpp"

namespace weft::machine_mode {
namespace {

using messaging::dma_buffer_bytes;
using messaging::Inbox;

/// With this many, a message seldom has to wait for a buffer.
constexpr std::uint32_t spare_buffers = 2;

}  // namespace

void Dma::attach(Inbox& inbox) {
  inbox_ = &inbox;
  buffers_begin_ = reinterpret_cast<std::uint64_t>(inbox.buffers_begin);
  unused_end_ = buffers_end_ = reinterpret_cast<std::uint64_t>(inbox.buffers_end);
  inbox.queue_depth = static_cast<std::uint32_t>(weft_read(WEFT_DMA_QUEUE_DEPTH));
  inbox.windows = static_cast<std::uint32_t>(weft_read(WEFT_DMA_WINDOWS));
  weft_write(WEFT_DMA_BUFFER_BYTES, dma_buffer_bytes);
  resume();
}

void Dma::send(std::uint64_t destination, const void* data, std::uint64_t command) {
  weft_write(WEFT_DMA_DESTINATION, destination);
  weft_write(WEFT_DMA_ADDRESS, reinterpret_cast<std::uint64_t>(data));
  weft_write(WEFT_DMA_SEND, command);
  const unsigned lane = (command & WEFT_DMA_AS_REPLY) != 0 ? 1 : 0;
  // Asking how much has gone takes time, so it waits until it matters.
  if (++inbox_->started[lane] - inbox_->sent[lane] < inbox_->queue_depth && lane == 0) return;
  read_sent();
  update_interest();
}

void Dma::add_to_group(const std::int32_t* nodes, std::size_t count) {
  for (std::size_t member = 0; member < count; ++member)
    weft_write(WEFT_DMA_GROUP, static_cast<std::uint32_t>(nodes[member]));
}

void Dma::open_window(void* data, std::uint64_t command) {
  weft_write(WEFT_DMA_ADDRESS, reinterpret_cast<std::uint64_t>(data));
  weft_write(WEFT_DMA_OPEN_WINDOW, command);
}

void Dma::service(std::uint64_t conditions) {
  conditions &= interest_;
  if (conditions == 0) return;
  inbox_->news = true;
  if ((conditions & WEFT_ON_DMA_SENT) != 0) read_sent();
  const std::uint32_t had = with_engine_;
  recycle();
  // The buffers that the engine has may all hold parts of messages, so it must get one more.
  if ((conditions & WEFT_ON_DMA_STARVED) != 0 && with_engine_ == had && !give_new_buffer()) {
    // Failing that, it has to wait for a whole message to be delivered and taken. If none ever
    // is, the run ends as a deadlock.
    starving_ = true;
  }
  if ((conditions & WEFT_ON_DMA_COMPLETION) != 0) deliver_completions();
  update_interest();
}

void Dma::deliver_completions() {
  std::uint64_t completion = WEFT_DMA_MORE;
  while ((completion & WEFT_DMA_MORE) != 0 && !ring_is_full()) {
    completion = weft_read(WEFT_DMA_COMPLETION);
    inbox_->ring[inbox_->delivered++ % Inbox::capacity] = completion;
    with_engine_ -= static_cast<std::uint32_t>(completion & WEFT_DMA_BUFFER_FULL);
  }
}

void Dma::recycle() {
  for (std::uint32_t left = messaging::least(inbox_->taken - recycled_, Inbox::capacity); left != 0;
       --left) {
    const std::uint64_t completion = inbox_->ring[recycled_++ % Inbox::capacity];
    const std::uint64_t buffer = completion & ~std::uint64_t{WEFT_DMA_COMPLETION_FLAGS};
    if ((completion & WEFT_DMA_BUFFER_FULL) != 0 && buffer >= unused_end_ &&
        buffer + dma_buffer_bytes <= buffers_end_)
      give(buffer);
  }
  while (with_engine_ < spare_buffers && give_new_buffer()) {
  }
}

void Dma::resume() {
  recycle();
  update_interest();
}

void Dma::discard_deliveries() {
  inbox_->taken = inbox_->delivered;
  resume();
}

bool Dma::give_new_buffer() {
  if (unused_end_ - buffers_begin_ < dma_buffer_bytes) return false;
  give(unused_end_ -= dma_buffer_bytes);
  return true;
}

void Dma::give(std::uint64_t buffer) {
  weft_write(WEFT_DMA_GIVE_BUFFER, buffer);
  ++with_engine_;
  starving_ = false;
}

void Dma::read_sent() {
  const std::uint64_t counts = weft_read(WEFT_DMA_SENT);
  inbox_->sent[0] = static_cast<std::uint32_t>(counts);
  inbox_->sent[1] = static_cast<std::uint32_t>(counts >> 32);
  inbox_->news = true;
}

void Dma::update_interest() {
  const bool awaits_sends = inbox_->started[1] != inbox_->sent[1] ||
                            inbox_->started[0] - inbox_->sent[0] == inbox_->queue_depth;
  interest_ = awaits_sends ? WEFT_ON_DMA_SENT : 0;
  inbox_->stalled = starving_ || ring_is_full();
  if (!ring_is_full()) interest_ |= WEFT_ON_DMA_COMPLETION;
  if (!inbox_->stalled) interest_ |= WEFT_ON_DMA_STARVED;
}

}  // namespace weft::machine_mode
