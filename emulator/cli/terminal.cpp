#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <utility>

namespace weft::cli {
namespace {

using Clock = std::chrono::steady_clock;

// A signal handler can reach nothing but a global.
std::atomic<Clock::time_point> first_interrupt{};

/// A second Ctrl-C ends weft at once. One that comes with the first does not, since `timeout` and
/// launchers signal both a process and its group.
void note_interrupt(int signal) {
  if (!interrupted()) {
    first_interrupt = Clock::now();
  } else if (Clock::now() - first_interrupt.load() > std::chrono::milliseconds(500)) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

}  // namespace

std::size_t read_standard_input(std::span<std::byte> into) {
  if (isatty(STDIN_FILENO) == 0) return std::fread(into.data(), 1, into.size(), stdin);
  const ssize_t bytes = read(STDIN_FILENO, into.data(), into.size());
  return bytes < 0 ? 0 : static_cast<std::size_t>(bytes);
}

void catch_interrupt() {
  struct sigaction action {};
  action.sa_handler = note_interrupt;
  sigaction(SIGINT, &action, nullptr);
}

bool interrupted() { return first_interrupt.load() != Clock::time_point{}; }

ProgressLine::ProgressLine()
    : start_(std::chrono::steady_clock::now()), on_terminal_(isatty(STDERR_FILENO) != 0) {}

void ProgressLine::show(const std::string& text) {
  const auto seconds =
      std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start_)
          .count();
  if (!on_terminal_ || seconds == 0) return;
  fmt::print(stderr, "\rweft: {} after {} s\x1b[K", text, seconds);
  showing_ = true;
}

void ProgressLine::clear() {
  if (std::exchange(showing_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace weft::cli
