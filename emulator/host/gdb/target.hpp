// What the GDB server needs of the thing that it debugs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::host::gdb {

using Address = std::uint64_t;
using ThreadId = std::uint64_t;  ///< From 1.

struct Thread {
  ThreadId id;
  std::string name, state;
};

/// GDB's numbers for RISC-V. x0 to x31 come first.
enum Register : unsigned {
  pc = 32,
  first_float = 33,
  first_csr = 65,
  privilege = first_csr + 4096
};

/// A breakpoint or a watchpoint.
struct Point {
  /// In the protocol's order.
  enum class Kind { breakpoint, hardware_breakpoint, write, read, access };

  Kind kind;
  Address address;
  std::uint64_t bytes;

  bool is_watch() const { return kind >= Kind::write; }
  auto operator<=>(const Point&) const = default;
};

struct Motion {
  bool backwards = false;
  std::optional<ThreadId> stepping;
  /// The threads that may cause a stop, if not all. The others run too, but in silence.
  std::optional<std::vector<ThreadId>> only;

  bool names(ThreadId thread) const { return only && std::ranges::count(*only, thread) != 0; }
};

struct Stop {
  enum class Kind { signal, point, start_of_history, exited, killed };

  Kind kind = Kind::signal;
  ThreadId thread = 0;
  int number = 0;  ///< A Linux signal, or an exit status.
  Point point{};
  std::string message{};

  bool is_final() const { return kind == Kind::exited || kind == Kind::killed; }
};

/// A request that cannot be met.
struct Refusal {
  std::string reason;
};

/// Any call may throw a Refusal.
class Target {
 public:
  virtual std::vector<Thread> threads() = 0;
  virtual bool exists(ThreadId thread) = 0;
  /// Whether it is among `threads`. GDB may go on using one that has just left them.
  virtual bool is_shown(ThreadId thread) = 0;
  /// The program's path, and then those of the kernel and the firmware.
  virtual std::vector<std::string> executables() = 0;

  virtual std::uint64_t read_register(ThreadId thread, unsigned number) = 0;
  virtual void write_register(ThreadId thread, unsigned number, std::uint64_t value) = 0;
  /// Less, if memory ends sooner.
  virtual std::string read_memory(ThreadId thread, Address address, std::uint64_t bytes) = 0;
  virtual void write_memory(ThreadId thread, Address address, std::string_view bytes) = 0;

  virtual void set_point(const Point& point, bool present) = 0;
  virtual void clear_points() = 0;

  /// Why it is stopped now.
  virtual Stop stop() = 0;
  /// Runs to the next stop. It asks `interrupted` many times a second whether to stop at once.
  virtual Stop resume(const Motion& motion, const std::function<bool()>& interrupted) = 0;

  /// Answers one of the user's `monitor` commands.
  virtual std::string monitor(ThreadId thread, std::string_view command) = 0;

 protected:
  ~Target() = default;
};

}  // namespace weft::host::gdb
