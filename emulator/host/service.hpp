#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/console.hpp"
#include "host/file_service.hpp"
#include "host/sandbox.hpp"
#include "sim/partition.hpp"

namespace weft::host {

/// The host's side of the world that programs see.
struct Surroundings {
  Terminal terminal;
  Path working_directory = ".";
  std::vector<Path> directories;  ///< Others that programs may use.
  /// Called before a program changes any file.
  std::function<void()> before_change = [] {};
};

/// Why the nodes stopped, as far as they have said.
struct Ending {
  std::optional<sim::Time> time;  ///< Once the run is over.
  bool fault = false;
  int exit_status = 0;
  std::string message;
  std::string refused_path;  ///< The first that lay outside the sandbox.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(time, fault, exit_status, message, refused_path);
  }
};

/// The host server. It lives in partition 0, and executes all nodes' calls in order of emulated
/// time.
class Service final : public sim::Mailbox {
 public:
  using PartitionOf = std::function<sim::PartitionId(std::uint32_t node)>;

  struct Wiring {
    std::uint32_t nodes;
    std::uint64_t seed;
    /// How long so many bytes take to reach a node.
    std::function<sim::Time(std::uint64_t)> delay;
    /// Called when the program has ended. Without it, the whole machine stops then.
    std::function<void()> on_end = nullptr;
  };

  Service(const Surroundings& surroundings, Wiring wiring);

  void connect(sim::Partition& partition, sim::MailboxId replies, PartitionOf partition_of);
  void receive(std::span<const std::byte> mail) override;

  bool has_ended() const { return ending_.time.has_value(); }
  /// Writes out what is left of the nodes' output, and takes no more calls.
  const Ending& finish();

 private:
  void note_exit(std::uint32_t node, int status);
  void end_run();

  Wiring wiring_;
  sim::Partition* partition_ = nullptr;
  sim::MailboxId replies_ = 0;
  PartitionOf partition_of_;
  bool finished_ = false;
  sim::Sender sender_ = sim::Sender::shared(0);
  Console console_;
  Sandbox sandbox_;
  FileService files_;
  std::vector<std::byte> output_;
  std::uint32_t exited_ = 0;
  Ending ending_;
};

}  // namespace weft::host
