#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace weft::sim {

/// A whole input file. Throws an InputError, which calls it a `what`, if it cannot be read or is
/// longer than `most_bytes`.
std::string read_file(const std::filesystem::path& path, std::string_view what,
                      std::size_t most_bytes);

}  // namespace weft::sim
