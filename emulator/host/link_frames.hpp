// The wire format of the host link, as docs/host-link.md has it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::host {

inline constexpr std::size_t longest_link_message = 1 << 20;

struct LinkMessage {
  bool is_reply;
  std::vector<std::byte> bytes;
};

enum class FrameKind : std::uint32_t { request, reply, error, close };

void append_frame(std::string& to, FrameKind kind, std::span<const std::byte> content);

/// Finds the frames in what one client sends.
class FrameReader {
 public:
  /// Appends the messages that `bytes` complete. Returns what is wrong with a malformed frame,
  /// after which there is no telling where the next one starts; or else nothing.
  std::string take(std::string_view bytes, std::vector<LinkMessage>& messages);

  bool has_seen_close() const { return closed_; }
  bool is_in_frame() const { return !unused_.empty(); }

 private:
  std::string unused_;
  bool closed_ = false;
};

}  // namespace weft::host
