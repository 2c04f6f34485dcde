#include <filesystem>

#include "cli/command_line.hpp"

int main(int argc, char** argv) {
  // Found from where this program is, so that an installation can be moved.
  std::error_code ignored;
  const std::filesystem::path bin =
      std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  return weft::cli::run_command_line(argc, argv, {bin.parent_path() / "lib" / "weft"});
}
