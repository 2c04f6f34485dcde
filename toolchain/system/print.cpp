#include <weft/system.h>

#include <cstdarg>
#include <cstdint>
#include <string_view>

namespace {

/// Standard output, through a buffer on the stack.
class Output {
 public:
  void put(char letter) {
    if (used_ == sizeof buffer_) flush();
    buffer_[used_++] = letter;
  }
  void put(std::string_view text) {
    for (const char letter : text) put(letter);
  }
  void repeat(char letter, std::size_t count) {
    while (count-- > 0) put(letter);
  }
  void flush() {
    weft_service_call call{};
    call.service = WEFT_WRITE;
    call.arguments[0] = 1;
    call.input[0] = {reinterpret_cast<std::uint64_t>(buffer_), used_};
    weft_call_host(&call);
    used_ = 0;
  }

 private:
  char buffer_[128];
  std::size_t used_ = 0;
};

/// What stands between a % and its letter.
struct Field {
  bool left = false, zeros = false, is_long = false;
  std::size_t width = 0;
};

Field take_field(const char*& format) {
  Field field;
  for (; *format == '-' || *format == '0'; ++format)
    (*format == '-' ? field.left : field.zeros) = true;
  for (; *format >= '0' && *format <= '9'; ++format)
    field.width = 10 * field.width + static_cast<std::size_t>(*format - '0');
  for (; *format == 'l' || *format == 'z'; ++format) field.is_long = true;
  return field;
}

void put_field(Output& out, Field field, std::string_view prefix, std::string_view text) {
  const std::size_t length = prefix.size() + text.size();
  const std::size_t padding = field.width > length ? field.width - length : 0;
  if (!field.left && !field.zeros) out.repeat(' ', padding);
  out.put(prefix);
  if (!field.left && field.zeros) out.repeat('0', padding);
  out.put(text);
  if (field.left) out.repeat(' ', padding);
}

void put_number(Output& out, Field field, std::string_view prefix, std::uint64_t value,
                unsigned base) {
  char digits[20];
  char* const end = digits + sizeof digits;
  char* first = end;
  do {
    *--first = "0123456789abcdef"[value % base];
    value /= base;
  } while (value != 0);
  put_field(out, field, prefix, {first, end});
}

/// False if `letter` is no conversion that it knows.
bool put_argument(Output& out, Field field, char letter, std::va_list& arguments) {
  if (letter == 'd' || letter == 'i') {
    const long value = field.is_long ? va_arg(arguments, long) : long{va_arg(arguments, int)};
    const auto bits = static_cast<std::uint64_t>(value);
    put_number(out, field, value < 0 ? "-" : "", value < 0 ? -bits : bits, 10);
  } else if (letter == 'u' || letter == 'x') {
    const std::uint64_t value = field.is_long ? va_arg(arguments, std::uint64_t)
                                              : std::uint64_t{va_arg(arguments, unsigned)};
    put_number(out, field, "", value, letter == 'u' ? 10 : 16);
  } else if (letter == 'p') {
    put_number(out, field, "0x", reinterpret_cast<std::uint64_t>(va_arg(arguments, void*)), 16);
  } else if (letter == 's') {
    put_field(out, field, "", va_arg(arguments, const char*));
  } else if (letter == 'c' || letter == '%') {
    const char value = letter == 'c' ? static_cast<char>(va_arg(arguments, int)) : '%';
    put_field(out, field, "", {&value, 1});
  } else {
    return false;
  }
  return true;
}

}  // namespace

void weft_printf(const char* format, ...) {
  Output out;
  std::va_list arguments;
  va_start(arguments, format);
  for (; *format != '\0'; ++format) {
    if (*format != '%') {
      out.put(*format);
      continue;
    }
    const char* const rest = format++;
    const Field field = take_field(format);
    if (!put_argument(out, field, *format, arguments)) {
      out.put(rest);  // The arguments after it cannot be found.
      break;
    }
  }
  va_end(arguments);
  out.flush();
}
