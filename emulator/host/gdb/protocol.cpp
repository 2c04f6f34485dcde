#include "host/gdb/protocol.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "host/gdb/documents.hpp"

namespace weft::host::gdb {
namespace {

using Then = Protocol::Answer::Then;

constexpr std::size_t longest_piece = longest_packet / 2 - 8;
constexpr unsigned register_bytes = 8;

/// GDB has signal numbers of its own.
int gdb_signal(int linux_signal) {
  constexpr int unknown = 143;
  constexpr std::array<int, 32> numbers{0,  1,  2,  3,  4,  5,       6,  10, 8,  9,  30,
                                        11, 31, 13, 14, 15, unknown, 20, 19, 17, 18, 21,
                                        22, 16, 24, 25, 26, 27,      28, 23, 32, 12};
  const auto index = static_cast<std::size_t>(linux_signal);
  return index < numbers.size() ? numbers[index] : unknown;
}

/// Packets that GDB shows to the user, and then `last`.
std::vector<std::string> console_packets(std::string_view text, std::string last) {
  std::vector<std::string> packets;
  for (std::size_t at = 0; at < text.size(); at += longest_piece)
    packets.push_back('O' + to_hex(text.substr(at, longest_piece)));
  packets.push_back(std::move(last));
  return packets;
}

std::string reason_of(const Stop& stop) {
  if (stop.kind == Stop::Kind::start_of_history) return "replaylog:begin;";
  if (stop.kind != Stop::Kind::point) return "";
  constexpr std::array names{"swbreak", "hwbreak", "watch", "rwatch", "awatch"};
  return fmt::format("{}:{};", names[static_cast<std::size_t>(stop.point.kind)],
                     stop.point.is_watch() ? fmt::format("{:x}", stop.point.address) : "");
}

}  // namespace

Protocol::Answer Protocol::answer(std::string_view packet) {
  Fields fields(packet);
  if (const std::optional<Motion> motion = parse_motion(fields)) return {{}, Then::resume, *motion};
  if (packet == "QStartNoAckMode") return {{"OK"}, Then::stop_acknowledging};
  if (packet == "D" || fields.skip("D;")) return {{"OK"}, Then::detach};
  if (packet == "k") return {{}, Then::kill};
  if (fields.skip("vKill;")) return {{"OK"}, Then::kill};
  if (fields.skip("qRcmd,"))
    return {console_packets(target_.monitor(thread_, fields.hex_bytes()), "OK")};
  return {{reply(fields)}};
}

std::vector<std::string> Protocol::report(const Stop& stop) {
  return console_packets(stop.message, stop_reply(stop));
}

std::optional<Motion> Protocol::parse_motion(Fields fields) {
  if (fields.skip("vCont;")) return parse_actions(fields);
  Motion motion;
  motion.backwards = fields.skip("b");
  const bool with_signal = fields.skip("C");
  if (with_signal) fields.number();
  if (!with_signal && fields.skip("s")) {
    motion.stepping = to_step_.value_or(thread_);
  } else if (!with_signal && !fields.skip("c")) {
    return std::nullopt;
  }
  if (!fields.empty()) throw Refusal{"the debugger asked to resume at another address"};
  return motion;
}

Motion Protocol::parse_actions(Fields fields) {
  Motion motion{false, std::nullopt, std::vector<ThreadId>{}};
  do {
    // A fault takes its course whether or not its signal is passed on.
    bool steps = fields.skip("S");
    if (steps || fields.skip("C")) {
      fields.number();
    } else if (steps = fields.skip("s"); !steps) {
      fields.expect("c");
    }
    std::optional<ThreadId> thread;
    if (fields.skip(":")) thread = parse_thread(fields);
    if (steps && !motion.stepping) motion.stepping = thread.value_or(thread_);
    if (!thread) motion.only.reset();
    if (thread && motion.only) motion.only->push_back(thread.value());
  } while (fields.skip(";"));
  if (!fields.empty()) fields.expect(";");
  return motion;
}

std::optional<ThreadId> Protocol::parse_thread(Fields& fields) {
  const ThreadId thread = fields.skip("-1") ? 0 : fields.number();
  if (thread == 0) return std::nullopt;
  if (!target_.exists(thread)) throw Refusal{};
  return thread;
}

std::string Protocol::reply(Fields fields) {
  if (fields.skip("q")) return query(fields);
  if (fields.skip("?")) return stop_reply(target_.stop());
  if (fields.skip("vCont?")) return "vCont;c;C;s;S";
  if (fields.skip("Z")) return change_point(fields, true);
  if (fields.skip("z")) return change_point(fields, false);
  if (fields.skip("p")) return register_text(thread_, fields.number());
  if (fields.skip("g")) {
    std::string text;
    for (unsigned number = 0; number <= pc; ++number) text += register_text(thread_, number);
    return text;
  }
  if (fields.skip("m")) {
    const Address address = fields.number(",");
    return to_hex(target_.read_memory(thread_, address, std::min(fields.number(), longest_piece)));
  }

  if (fields.skip("Hg")) {
    thread_ = parse_thread(fields).value_or(thread_);
  } else if (fields.skip("Hc")) {
    to_step_ = parse_thread(fields);
  } else if (fields.skip("T")) {
    if (!target_.is_shown(fields.number())) throw Refusal{};
  } else if (fields.skip("P")) {
    const std::uint64_t number = fields.number("=");
    write_register(number, fields.hex_bytes());
  } else if (fields.skip("G")) {
    const std::string bytes = fields.hex_bytes();
    if (bytes.size() != (pc + 1) * register_bytes) throw Refusal{"the registers are not all there"};
    for (unsigned number = 0; number <= pc; ++number)
      write_register(number, bytes.substr(number * register_bytes, register_bytes));
  } else if (fields.skip("M")) {
    const Address address = fields.number(",");
    const std::uint64_t length = fields.number(":");
    const std::string bytes = fields.hex_bytes();
    if (bytes.size() != length) throw Refusal{"a write to memory has the wrong length"};
    target_.write_memory(thread_, address, bytes);
  } else {
    return "";  // The protocol's way to say "not supported".
  }
  return "OK";
}

std::string Protocol::query(Fields fields) {
  if (fields.skip("Supported")) {
    return fmt::format(
        "PacketSize={:x};QStartNoAckMode+;swbreak+;hwbreak+;vContSupported+;ReverseContinue+;"
        "ReverseStep+;qXfer:features:read+;qXfer:threads:read+;qXfer:exec-file:read+;"
        "qXfer:libraries-svr4:read+",
        longest_packet);
  }
  if (fields.skip("Xfer:")) return transfer(fields);
  if (fields.skip("Attached")) return "1";  // So that quitting detaches, and does not kill.
  if (fields.skip("C") && fields.empty()) return fmt::format("QC{:x}", thread_);
  return "";
}

std::string Protocol::transfer(Fields fields) {
  const std::string_view object = fields.until(':');
  if (!fields.skip("read:")) return "";
  fields.until(':');
  const std::uint64_t offset = fields.number(","),
                      length = std::min(fields.number(), longest_piece);
  if (offset == 0) {
    const std::vector<std::string> paths = target_.executables();
    document_ = object == "features"         ? describe_registers()
                : object == "threads"        ? describe_threads(target_.threads())
                : object == "exec-file"      ? paths.front()
                : object == "libraries-svr4" ? describe_libraries(std::span(paths).subspan(1))
                                             : "";
  }
  if (document_.empty()) return "";
  if (offset > document_.size()) throw Refusal{"the debugger read past the end of a document"};
  return (offset + length < document_.size() ? 'm' : 'l') + document_.substr(offset, length);
}

std::string Protocol::change_point(Fields fields, bool present) {
  const std::uint64_t kind = fields.number(",");
  const Address address = fields.number(",");
  if (kind > static_cast<std::uint64_t>(Point::Kind::access)) return "";
  target_.set_point({static_cast<Point::Kind>(kind), address, fields.number()}, present);
  return "OK";
}

std::string Protocol::register_text(ThreadId thread, std::uint64_t number) {
  if (number > privilege) throw Refusal{};
  const std::uint64_t value = target_.read_register(thread, static_cast<unsigned>(number));
  return to_hex({reinterpret_cast<const char*>(&value), register_bytes});
}

void Protocol::write_register(std::uint64_t number, std::string_view bytes) {
  if (number > privilege || bytes.size() != register_bytes)
    throw Refusal{"there is no such register, or it is not of that size"};
  std::uint64_t value = 0;
  std::memcpy(&value, bytes.data(), register_bytes);
  target_.write_register(thread_, static_cast<unsigned>(number), value);
}

std::string Protocol::stop_reply(const Stop& stop) {
  if (stop.kind == Stop::Kind::exited) return fmt::format("W{:02x}", stop.number);
  if (stop.kind == Stop::Kind::killed) return fmt::format("X{:02x}", gdb_signal(stop.number));
  thread_ = stop.thread;
  return fmt::format("T{:02x}thread:{:x};{}{:x}:{};",
                     gdb_signal(stop.kind == Stop::Kind::signal ? stop.number : SIGTRAP), thread_,
                     reason_of(stop), unsigned{pc}, register_text(thread_, pc));
}

}  // namespace weft::host::gdb
