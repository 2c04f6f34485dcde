// The stock libraries were built with an unsigned char, and this program with a signed one.
#include <climits>
#include <clocale>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "check.h"

int main() {
  static volatile char high = '\xff';
  {
    std::ofstream file("bytes");
    for (int count = 0; count < 20000; ++count) file.put(high);
  }
  CHECK(std::filesystem::copy_file("bytes", "copy") && std::filesystem::file_size("copy") == 20000);

  const std::string text{high, 'a', high, 'b', high};
  CHECK(text.rfind(high) == 4 && text.find_first_not_of(high) == 1);
  CHECK(text.find_last_not_of(high) == 3);
  std::istringstream in(text);
  std::string part;
  char array[8];
  CHECK(std::getline(in, part, high) && part.empty());
  CHECK(in.getline(array, sizeof array, high) && array == std::string("a"));
  CHECK(in.putback(high) && in.get() == 0xff);
  CHECK(in.get(array, sizeof array, high) && array == std::string("b"));
  CHECK(std::localeconv()->frac_digits == CHAR_MAX);
  std::printf("%d\n", high);
}
