// What GCC expects of a user's code, beyond the string functions that weft's own kernel needs.
#include <cstddef>
#include <cstdint>

extern "C" {

void* memmove(void* to, const void* from, std::size_t bytes) {
  auto* target = static_cast<char*>(to);
  const auto* source = static_cast<const char*>(from);
  if (reinterpret_cast<std::uintptr_t>(to) < reinterpret_cast<std::uintptr_t>(from)) {
    for (std::size_t index = 0; index < bytes; ++index) target[index] = source[index];
  } else {
    while (bytes-- > 0) target[bytes] = source[bytes];
  }
  return to;
}

int memcmp(const void* first, const void* second, std::size_t bytes) {
  const auto* a = static_cast<const unsigned char*>(first);
  const auto* b = static_cast<const unsigned char*>(second);
  for (std::size_t index = 0; index < bytes; ++index) {
    if (a[index] != b[index]) return a[index] - b[index];
  }
  return 0;
}

// Static objects are never destroyed, as interrupt handlers may use them after main has returned.
extern const char __dso_handle = 0;
int __cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/, void* /*library*/) { return 0; }
}
