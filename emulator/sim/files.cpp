#include "sim/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "sim/error.hpp"
#include "sim/quantity.hpp"

namespace weft::sim {

std::string read_file(const std::filesystem::path& path, std::string_view what,
                      std::size_t most_bytes) {
  const auto refuse = [&](const std::string& reason) {
    return InputError(fmt::format("cannot read the {} {}: {}", what, path.string(), reason));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  if (!file) throw refuse(std::strerror(errno));

  std::error_code is_a_pipe;
  const std::uintmax_t known_size = std::filesystem::file_size(path, is_a_pipe);
  std::string content;
  std::size_t size = 0;
  for (std::size_t wanted = is_a_pipe ? 4096 : known_size; size == content.size();
       wanted = std::min(2 * size, most_bytes)) {
    if (std::max(size, wanted) > most_bytes)
      throw refuse("it is larger than " + format_quantity(most_bytes, Unit::bytes));
    content.resize(wanted + 1);
    size += std::fread(&content[size], 1, content.size() - size, file.get());
  }
  if (std::ferror(file.get()) != 0) throw refuse(std::strerror(errno));
  content.resize(size);
  return content;
}

}  // namespace weft::sim
