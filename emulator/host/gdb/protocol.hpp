#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/gdb/packets.hpp"
#include "host/gdb/target.hpp"

namespace weft::host::gdb {

/// What the packets of one connection mean. It knows nothing of sockets.
class Protocol {
 public:
  struct Answer {
    enum class Then { go_on, stop_acknowledging, resume, detach, kill };

    std::vector<std::string> packets;
    Then then = Then::go_on;
    Motion motion{};
  };

  explicit Protocol(Target& target) : target_(target), thread_(target.stop().thread) {}

  /// Throws a Refusal.
  Answer answer(std::string_view packet);
  /// The packets that end a `resume`.
  std::vector<std::string> report(const Stop& stop);

 private:
  std::optional<Motion> parse_motion(Fields fields);
  Motion parse_actions(Fields fields);
  /// Nothing for "all" or "any".
  std::optional<ThreadId> parse_thread(Fields& fields);
  std::string reply(Fields fields);
  std::string query(Fields fields);
  std::string transfer(Fields fields);
  std::string change_point(Fields fields, bool present);
  std::string register_text(ThreadId thread, std::uint64_t number);
  void write_register(std::uint64_t number, std::string_view bytes);
  std::string stop_reply(const Stop& stop);

  Target& target_;
  ThreadId thread_;                  ///< Whose registers and memory are meant.
  std::optional<ThreadId> to_step_;  ///< If not that one.
  std::string document_;             ///< That is being read, piece by piece.
};

}  // namespace weft::host::gdb
