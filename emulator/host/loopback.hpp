#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace weft::host {

/// A TCP port on 127.0.0.1 that serves one client at a time. A client that goes away, or fails,
/// is simply no longer `connected`.
class LoopbackListener {
 public:
  using Patience = std::chrono::milliseconds;

  /// Port 0 picks a free one. Throws an InputError that starts with `place`.
  LoopbackListener(std::uint16_t port, std::string_view place);
  ~LoopbackListener();

  std::uint16_t port() const;
  bool connected() const;

  /// Waits for a client, unless there is one. Returns whether there is one now.
  bool accept(Patience patience);
  /// Waits for some bytes. Empty if none came.
  std::string receive(Patience patience);
  void send(std::string_view bytes);
  void disconnect();

 private:
  struct Sockets;
  std::unique_ptr<Sockets> sockets_;
};

}  // namespace weft::host
