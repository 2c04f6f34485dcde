#include "cli/watchdog.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

#include "sim/host_load.hpp"
#include "sim/host_memory.hpp"
#include "sim/quantity.hpp"

namespace weft::cli {
namespace {

constexpr int out_of_memory_status = 122, signal_status = 128;
constexpr std::uint64_t mebibyte = 1 << 20;

/// Room for the run to come to a stop, and for its report.
std::uint64_t memory_reserve(const sim::HostMemory::Room& room) {
  return std::clamp(room.limit / 8, 48 * mebibyte, 512 * mebibyte);
}

/// The milliseconds before the reserve can have been reached. With much room, looks are rare.
int time_to_reserve(const sim::HostMemory::Room& room) {
  constexpr std::uint64_t most_bytes_per_core_millisecond = 4 * mebibyte;
  const std::uint64_t spare = room.left - std::min(memory_reserve(room), room.left);
  return static_cast<int>(std::clamp<std::uint64_t>(
      spare / most_bytes_per_core_millisecond / sim::usable_cores(), 2, 1000));
}

/// It keeps clear of the standard streams' numbers, which are free if weft was started without
/// them.
int open_event() {
  const int lowest = eventfd(0, EFD_CLOEXEC);
  const int event = fcntl(lowest, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(lowest);
  return event;
}

class Watchdog {
 public:
  using Clock = std::chrono::steady_clock;

  ~Watchdog() {
    thread_.request_stop();
    eventfd_write(wake_, 1);
  }

  void start() {
    thread_ = std::jthread([this](const std::stop_token& dismissal) { watch(dismissal); });
  }

  /// A signal that comes with the first does not count as a second, since `timeout` and launchers
  /// signal both a process and its group.
  void note_signal(int number) {
    if (int none = 0; signal.compare_exchange_strong(none, number)) {
      signalled_at_ = Clock::now();
      eventfd_write(wake_, 1);
    } else if (const Clock::time_point first = signalled_at_;
               first != Clock::time_point{} &&
               Clock::now() - first > std::chrono::milliseconds(500)) {
      std::signal(number, SIG_DFL);
      std::raise(number);
    }
  }

  std::stop_source source;
  const int stopped = open_event();
  std::atomic<int> signal = 0;
  std::string shortage;  ///< Of memory. It is written before the stop is asked for.

 private:
  void watch(const std::stop_token& dismissal) {
    const sim::HostMemory memory;
    for (std::uint64_t held_before = UINT64_MAX; signal == 0;) {
      if (dismissal.stop_requested()) return;
      const sim::HostMemory::Room room = memory.room();
      const std::uint64_t held = memory.resident();
      // A run that is small, or has stopped growing, is not the one that fills the host.
      if (room.left < memory_reserve(room) && held > room.left && held > held_before) {
        note_shortage(room, held);
        break;
      }
      held_before = held;
      pollfd wake{wake_, POLLIN, 0};
      poll(&wake, 1, time_to_reserve(room));
    }
    source.request_stop();
    eventfd_write(stopped, 1);
  }

  void note_shortage(const sim::HostMemory::Room& room, std::uint64_t held) {
    const auto text = [](std::uint64_t bytes) {
      return sim::format_rounded(bytes, sim::Unit::bytes);
    };
    shortage = fmt::format(
        "the host's memory is about to run out: weft holds {}, and {} is left of the {} that {} "
        "allows; use fewer nodes, or a smaller problem",
        text(held), text(room.left), text(room.limit), room.limiter);
  }

  const int wake_ = open_event();
  std::atomic<Clock::time_point> signalled_at_{};
  std::jthread thread_;
};

// A signal handler can reach nothing but a global.
Watchdog& watchdog() {
  static Watchdog only;
  return only;
}

bool lacks_memory() { return interrupted() && !watchdog().shortage.empty(); }

}  // namespace

void start_watchdog() {
  watchdog().start();
  struct sigaction action {};
  action.sa_handler = [](int number) { watchdog().note_signal(number); };
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited {};
    sigaction(number, nullptr, &inherited);
    const bool under_nohup = number == SIGHUP && inherited.sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(number, &action, nullptr);
  }
}

std::stop_token stop_token() { return watchdog().source.get_token(); }
bool interrupted() { return watchdog().source.stop_requested(); }
int stop_descriptor() { return watchdog().stopped; }

int stop_status() {
  // Under mpirun, it may be another process that was told to stop.
  const int signal = watchdog().signal;
  return lacks_memory() ? out_of_memory_status : signal_status + (signal != 0 ? signal : SIGINT);
}

std::string stop_cause() {
  if (lacks_memory()) return '\n' + watchdog().shortage;
  const int signal = watchdog().signal;
  return signal == 0 || signal == SIGINT
             ? ""
             : fmt::format("\nthe signal was SIG{}", sigabbrev_np(signal));
}

void explain_stop(machine::Result& result) {
  if (result.status != machine::Status::interrupted) return;
  result.exit_status = stop_status();
  result.message += stop_cause();
}

}  // namespace weft::cli
