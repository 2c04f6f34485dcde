// The functions that GCC expects even where there is no C library.
#include <cstddef>

#include "messaging/basics.hpp"

using weft::messaging::Word;

extern "C" void* memcpy(void* to, const void* from, std::size_t bytes) {
  weft::messaging::copy(to, from, bytes);
  return to;
}

extern "C" void* memset(void* to, int value, std::size_t bytes) {
  const Word pattern = static_cast<unsigned char>(value) * 0x0101010101010101UL;
  auto* word = static_cast<Word*>(to);
#pragma GCC unroll 8
  for (const Word* end = word + bytes / 8; word != end; ++word) *word = pattern;
  for (std::size_t byte = 0; byte < bytes % 8; ++byte)
    reinterpret_cast<char*>(word)[byte] = static_cast<char>(value);
  return to;
}

extern "C" std::size_t strlen(const char* text) {
  std::size_t length = 0;
  while (text[length] != '\0') ++length;
  return length;
}
