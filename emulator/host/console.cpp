#include "host/console.hpp"

namespace weft::host {

void Console::write(std::uint32_t node, Stream stream, std::string_view text) {
  const auto entry = unfinished_.try_emplace({node, stream}).first;
  std::string& held = entry->second;
  const std::size_t last_end = text.rfind('\n');
  held += text;
  std::size_t ready =
      last_end == std::string_view::npos ? 0 : held.size() - text.size() + last_end + 1;
  if (held.size() - ready > longest_line) ready = held.size();
  emit(node, stream, std::string_view(held).substr(0, ready));
  held.erase(0, ready);
  if (held.empty()) unfinished_.erase(entry);
}

std::size_t Console::read(std::uint32_t node, std::span<std::byte> into) {
  if (node != 0 || !terminal_.read) return 0;
  flush(node);  // It may be a prompt.
  return terminal_.read(into);
}

void Console::flush(std::uint32_t node) {
  for (const Stream stream : {Stream::output, Stream::error}) {
    if (const auto entry = unfinished_.extract({node, stream})) emit(node, stream, entry.mapped());
  }
}

void Console::flush_all() {
  while (!unfinished_.empty()) flush(unfinished_.begin()->first.first);
}

void Console::emit(std::uint32_t node, Stream stream, std::string_view text) {
  if (text.empty() || !terminal_.write) return;
  std::uint32_t& open_line = open_line_[static_cast<int>(stream)];
  if (open_line != nobody && open_line != node) terminal_.write(stream, "\n");
  terminal_.write(stream, text);
  open_line = text.ends_with('\n') ? nobody : node;
}

}  // namespace weft::host
