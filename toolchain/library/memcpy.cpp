// The C library's memcpy shuns misaligned words, which cost a node nothing. This one takes its
// place, unless the program has its own.
#include <cstddef>

#include "messaging/basics.hpp"

extern "C" [[gnu::weak]] void* memcpy(void* to, const void* from, std::size_t bytes) {
  weft::messaging::copy(to, from, bytes);
  return to;
}
