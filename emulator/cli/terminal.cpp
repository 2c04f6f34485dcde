#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <utility>

namespace weft::cli {
namespace {

// A signal handler can reach nothing but a global.
std::atomic<bool> interrupt_seen = false;

}  // namespace

std::size_t read_standard_input(std::span<std::byte> into) {
  if (isatty(STDIN_FILENO) == 0) return std::fread(into.data(), 1, into.size(), stdin);
  const ssize_t bytes = read(STDIN_FILENO, into.data(), into.size());
  return bytes < 0 ? 0 : static_cast<std::size_t>(bytes);
}

void catch_interrupt() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { interrupt_seen = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  sigaction(SIGINT, &action, nullptr);
}

bool interrupted() { return interrupt_seen; }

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
