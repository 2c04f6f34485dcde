#include "host/link_socket.hpp"

#include <fmt/format.h>

#include <bit>
#include <utility>

#include "sim/bytes.hpp"

namespace weft::host {

static_assert(std::endian::native == std::endian::little, "headers are sent as they lie in memory");

LinkSocket::LinkSocket(std::uint16_t port, std::function<void(const std::string&)> warn)
    : listener_(port, "--host-link"), warn_(std::move(warn)) {}

void LinkSocket::append_frame(Kind kind, std::span<const std::byte> content) {
  const Header header{kind, static_cast<std::uint32_t>(content.size())};
  for (const std::span<const std::byte> part : {sim::bytes_of(header), content})
    unsent_.append(reinterpret_cast<const char*>(part.data()), part.size());
}

void LinkSocket::send(bool is_reply, std::span<const std::byte> bytes) {
  append_frame(is_reply ? Kind::reply : Kind::request, bytes);
}

void LinkSocket::send_error(const std::string& text) {
  append_frame(Kind::error, std::as_bytes(std::span(text)));
}

bool LinkSocket::find_client(Patience patience) {
  if (!listener_.connected() && !(open_ && listener_.accept(patience))) return false;
  has_had_client_ = true;
  return true;
}

void LinkSocket::flush(Patience patience) {
  if (!open_ && !listener_.connected()) unsent_.clear();  // Nobody will come for it.
  if (unsent_.empty() || !find_client(patience)) return;
  listener_.send(std::exchange(unsent_, {}));
  if (!listener_.connected()) note_departure();
}

bool LinkSocket::receive(Patience patience, std::vector<LinkMessage>& messages) {
  if (!open_) return false;
  if (!listener_.connected()) {
    find_client(patience);  // It may want what is unsent before it speaks.
    return false;
  }
  const std::string bytes = listener_.receive(patience);
  received_ += bytes;
  if (listener_.connected()) {
    take_frames(messages);
  } else {
    note_departure();
  }
  return !bytes.empty();
}

std::string LinkSocket::objection_to(Header header) {
  if (header.kind == Kind::close) return header.length == 0 ? "" : "a close frame has no content";
  if (header.kind != Kind::request && header.kind != Kind::reply) {
    return fmt::format("its kind is {}, but must be 0 (request), 1 (reply) or 3 (close)",
                       static_cast<std::uint32_t>(header.kind));
  }
  if (header.length <= longest_link_message) return {};
  return fmt::format("its length is {}, but must be at most {}", header.length,
                     longest_link_message);
}

void LinkSocket::take_frames(std::vector<LinkMessage>& messages) {
  std::span<const std::byte> unused = std::as_bytes(std::span(received_));
  while (open_ && unused.size() >= sizeof(Header)) {
    std::span<const std::byte> rest = unused;
    const auto header = sim::take<Header>(rest);
    if (const std::string objection = objection_to(header); !objection.empty())
      return reject_client("malformed frame: " + objection);
    if (rest.size() < header.length) break;
    open_ = header.kind != Kind::close;
    if (open_)
      messages.push_back(
          {header.kind == Kind::reply, {rest.begin(), rest.begin() + header.length}});
    unused = rest.subspan(header.length);
  }
  received_.erase(0, received_.size() - unused.size());
}

// After a bad header, there is no telling where the next frame starts.
void LinkSocket::reject_client(const std::string& reason) {
  std::string for_next_client = std::exchange(unsent_, {});
  send_error(reason);
  listener_.send(std::exchange(unsent_, std::move(for_next_client)));
  listener_.disconnect();
  received_.clear();
  warn_(reason + "; waiting for another client");
}

void LinkSocket::note_departure() {
  if (!open_) return;
  warn_(fmt::format("the connection was dropped {}; waiting for another client",
                    received_.empty() ? "with no close frame" : "in the middle of a frame"));
  received_.clear();
}

}  // namespace weft::host
