#include "messaging/basics.hpp"

namespace weft::messaging {

void copy(void* to, const void* from, std::size_t bytes) {
  auto* out = static_cast<Word*>(to);
  const auto* in = static_cast<const Word*>(from);
  for (const Word* end = in + bytes / 64 * 8; in != end; in += 8, out += 8) {
#pragma GCC unroll 8
    for (int word = 0; word < 8; ++word) out[word] = in[word];
  }
  for (const Word* end = in + bytes % 64 / 8; in != end;) *out++ = *in++;
  for (std::size_t byte = 0; byte < bytes % 8; ++byte) {
    reinterpret_cast<char*>(out)[byte] = reinterpret_cast<const char*>(in)[byte];
  }
}

}  // namespace weft::messaging
