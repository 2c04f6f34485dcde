#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

namespace weft::cli {

ProgressLine::ProgressLine()
    : start_(std::chrono::steady_clock::now()), on_terminal_(isatty(STDERR_FILENO) != 0) {}

void ProgressLine::show(const std::string& text) {
  const auto seconds =
      std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start_)
          .count();
  if (!on_terminal_ || seconds == 0) return;
  std::fputs(fmt::format("\rweft: {} after {} s\x1b[K", text, seconds).c_str(), stderr);
  showing_ = true;
}

void ProgressLine::clear() {
  if (std::exchange(showing_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace weft::cli
