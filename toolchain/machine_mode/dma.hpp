// Drives the DMA engine on behalf of an inbox. The kernel does this on a blind-dma node, and the
// firmware on a node with a coprocessor.
#pragma once

#include <cstddef>
#include <cstdint>

#include "messaging/dma_port.hpp"

namespace weft::machine_mode {

class Dma {
 public:
  void attach(messaging::Inbox& inbox);
  bool attached() const { return inbox_ != nullptr; }

  void send(std::uint64_t destination, const void* data, std::uint64_t command);
  static void add_to_group(const std::int32_t* nodes, std::size_t count);
  static void open_window(void* data, std::uint64_t command);

  /// Delivers what has arrived and keeps the engine in buffers, given the node's conditions.
  void service(std::uint64_t conditions);
  /// Gives the engine back the buffers that the driver is done with, and ends a stall.
  void resume();
  /// Throws away what has been delivered, once there is no program to take it.
  void discard_deliveries();

  /// The conditions that call for `service`.
  std::uint64_t interest() const { return interest_; }

 private:
  bool ring_is_full() const { return inbox_->delivered - recycled_ >= messaging::Inbox::capacity; }
  void deliver_completions();
  void deliver(std::uint64_t completion) {
    inbox_->ring[inbox_->delivered++ % messaging::Inbox::capacity] = completion;
  }
  void set_aside(std::uint64_t completion);
  void deliver_those_set_aside();
  bool has_set_aside() const { return (first_aside_ | windows_aside_) != 0; }
  /// After each buffer comes a word that the engine leaves alone, for lists.
  std::uint64_t buffer_step() const { return buffer_bytes_ + 8; }
  std::uint64_t& link_of(std::uint64_t buffer) const {
    return *reinterpret_cast<std::uint64_t*>(buffer + buffer_bytes_);
  }
  bool is_buffer(std::uint64_t address) const;
  void recycle();
  bool give_new_buffer();
  void give(std::uint64_t buffer);
  void read_sent();
  void update_interest();

  // The program can write to the inbox, so all that is trusted is here.
  messaging::Inbox* inbox_ = nullptr;
  std::uint64_t buffers_begin_ = 0, unused_end_ = 0, buffers_end_ = 0, buffer_bytes_ = 0;
  std::uint64_t interest_ = 0;
  /// What has arrived while the ring was full: a list of buffers, and a bit for each window. Taking
  /// it in keeps a node that computes from holding up the network.
  std::uint64_t first_aside_ = 0, last_aside_ = 0, windows_aside_ = 0;
  std::uint32_t recycled_ = 0;
  std::uint32_t with_engine_ = 0;
  bool starving_ = false;  ///< The engine wants a buffer, and there is none to give.
};

}  // namespace weft::machine_mode
