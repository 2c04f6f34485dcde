#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "host/console.hpp"
#include "host/open_file.hpp"
#include "host/sandbox.hpp"
#include "isa/service.h"

namespace weft::host {

/// Executes the nodes' file calls. Each node has descriptors and a working directory of its own.
class FileService {
 public:
  /// `before_change` is called before anything on the host is changed.
  FileService(Console& console, Sandbox& sandbox, std::uint64_t seed,
              std::function<void()> before_change)
      : console_(console),
        sandbox_(sandbox),
        seed_(seed),
        before_change_(std::move(before_change)) {}

  /// Returns the result, or minus an errno.
  std::int64_t execute(const weft_service_call& call, std::span<const std::byte> input,
                       std::vector<std::byte>& output);
  void close_all(std::uint32_t node) { processes_.erase(node); }

 private:
  struct Process {
    std::uint32_t node;
    std::vector<std::shared_ptr<OpenFile>> files;
    Path directory;  ///< Empty for the sandbox's own.

    std::shared_ptr<OpenFile>& operator[](std::int64_t descriptor);
    std::int64_t add(std::shared_ptr<OpenFile> file, std::int64_t lowest = 0);
  };

  Process& process_of(std::uint32_t node);
  std::int64_t descriptor_call(Process& process, const weft_service_call& call,
                               std::span<const std::byte> input, std::vector<std::byte>& output);
  std::int64_t path_call(Process& process, const weft_service_call& call, std::string_view paths,
                         std::vector<std::byte>& output);
  const Path& base(Process& process, std::int64_t descriptor, std::string_view path) const;
  std::shared_ptr<OpenFile> open(Process& process, std::int64_t at, std::string_view path,
                                 int flags);

  Console& console_;
  Sandbox& sandbox_;
  std::uint64_t seed_, random_files_ = 0;
  std::function<void()> before_change_;
  HostFiles host_files_;
  std::unordered_map<std::uint32_t, Process> processes_;
};

}  // namespace weft::host
