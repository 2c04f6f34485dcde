#include "library/checks.hpp"

#include <cstdarg>
#include <cstdio>

#include "messaging/basics.hpp"

namespace weft::library {

void refuse(const char* format, ...) {
  char text[200];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  std::fflush(nullptr);
  messaging::fail(text);
}

}  // namespace weft::library
