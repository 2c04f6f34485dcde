// Runs the cross toolchain and QEMU in a folder that lasts as long as the object.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace weft {

class GuestTools {
 public:
  GuestTools() {
    if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
  }
  ~GuestTools() { std::filesystem::remove_all(folder_); }
  GuestTools(const GuestTools&) = delete;
  GuestTools& operator=(const GuestTools&) = delete;

  /// The standard output of a shell command.
  std::vector<std::byte> run(const std::string& command) const {
    if (std::system(("cd '" + folder_ + "' && " + command + " > output").c_str()) != 0) {
      throw std::runtime_error("failed: " + command);
    }
    std::vector<std::byte> output(std::filesystem::file_size(folder_ + "/output"));
    std::ifstream(folder_ + "/output", std::ios::binary)
        .read(reinterpret_cast<char*>(output.data()), static_cast<std::streamsize>(output.size()));
    return output;
  }

  /// Builds the executable `program`, with text at 0x10000 and bss at 16 MiB. Returns the text.
  std::vector<std::byte> assemble(const std::string& source) const {
    std::ofstream(folder_ + "/program.s") << ".option norelax\n.globl _start\n_start:\n"
                                          << source << '\n';
    return run(
        "riscv64-linux-gnu-as -march=rv64gc program.s -o program.o && "
        "riscv64-linux-gnu-ld -Ttext=0x10000 -Tbss=0x1000000 program.o -o program && "
        "riscv64-linux-gnu-objcopy -O binary -j .text program text && cat text");
  }

 private:
  std::string folder_ = (std::filesystem::temp_directory_path() / "weft-XXXXXX").string();
};

}  // namespace weft
