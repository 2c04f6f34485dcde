#include "host/link_frames.hpp"

#include <fmt/format.h>

#include <bit>

#include "sim/bytes.hpp"

namespace weft::host {
namespace {

static_assert(std::endian::native == std::endian::little, "headers are sent as they lie in memory");

struct FrameHeader {
  FrameKind kind;
  std::uint32_t length;
};

std::string objection_to(FrameHeader header) {
  if (header.kind == FrameKind::close)
    return header.length == 0 ? "" : "a close frame has no content";
  if (header.kind != FrameKind::request && header.kind != FrameKind::reply) {
    return fmt::format("its kind is {}, but must be 0 (request), 1 (reply) or 3 (close)",
                       static_cast<std::uint32_t>(header.kind));
  }
  if (header.length <= longest_link_message) return {};
  return fmt::format("its length is {}, but must be at most {}", header.length,
                     longest_link_message);
}

}  // namespace

void append_frame(std::string& to, FrameKind kind, std::span<const std::byte> content) {
  const FrameHeader header{kind, static_cast<std::uint32_t>(content.size())};
  for (const std::span<const std::byte> part : {sim::bytes_of(header), content})
    to.append(reinterpret_cast<const char*>(part.data()), part.size());
}

std::string FrameReader::take(std::string_view bytes, std::vector<LinkMessage>& messages) {
  unused_ += bytes;
  std::span<const std::byte> unused = std::as_bytes(std::span(unused_));
  while (!closed_ && unused.size() >= sizeof(FrameHeader)) {
    std::span<const std::byte> rest = unused;
    const auto header = sim::take<FrameHeader>(rest);
    if (std::string objection = objection_to(header); !objection.empty()) return objection;
    if (rest.size() < header.length) break;
    closed_ = header.kind == FrameKind::close;
    if (!closed_)
      messages.push_back(
          {header.kind == FrameKind::reply, {rest.begin(), rest.begin() + header.length}});
    unused = rest.subspan(header.length);
  }
  unused_.erase(0, unused_.size() - unused.size());
  return {};
}

}  // namespace weft::host
