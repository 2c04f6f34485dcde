#pragma once

#include "messaging/active_messages.hpp"
#include "messaging/pool.hpp"

namespace weft::messaging {

/// Active messages over the user-level FIFOs. The CPU cuts every message into packets, each led by
/// a word that says where the rest belongs, and puts them together again.
class FifoDriver final : public Driver {
 public:
  explicit FifoDriver(Pool& pool);

  void send(std::uint64_t destination, const void* header, const void* data,
            std::size_t bytes) override;
  void set_group(const std::int32_t* nodes, std::size_t count) override;
  int open_window(Request& request) override;
  void put(Request& request) override;
  void poll() override;
  void wait(std::uint64_t conditions) override;

 private:
  enum Lane { requests, replies };
  enum class Received { nothing, part, whole };

  /// A message of several packets, which follows this in memory.
  struct Assembly {
    Assembly* next;
    std::uint64_t key;
    std::size_t missing;
  };
  static constexpr std::size_t buckets = 16;

  void claim_room(Lane lane);
  void wait_for_room(Lane lane);
  Received receive_packet();
  /// Takes in the open packet and those like it that follow, short of the last of their window.
  /// It leaves the next packet open, or `arrival` 0.
  void receive_run(std::uint64_t& arrival, std::uint64_t& lead);
  Received receive_in_window(std::uint64_t lead, std::size_t words);
  Received receive_part(std::int32_t source, std::uint64_t lead, std::size_t words);

  Pool& pool_;
  std::size_t data_words_;      ///< In a packet, after its leading word.
  std::uint64_t room_[2] = {};  ///< Packets that each lane's FIFO is sure to take.
  std::uint32_t serial_ = 0;
  Assembly* assemblies_[buckets] = {};
  Windows windows_;
};

}  // namespace weft::messaging
