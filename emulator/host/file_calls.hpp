// The file calls, in groups. Each group gives nothing for a call that is not its own, and throws a
// CallError for one that fails.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "host/call_error.hpp"
#include "host/process.hpp"
#include "isa/service.h"
#include "sim/bytes.hpp"

namespace weft::host {

/// One call, and all that it may use.
struct FileCall {
  const weft_service_call& call;
  std::span<const std::byte> inputs;  ///< Both, one after the other.
  std::vector<std::byte>& output;
  Process& process;
  const Sandbox& sandbox;
  Disk& disk;
  const Send& send;
  const std::function<void()>& before_change;  ///< To call before anything on the host changes.
  std::uint64_t seed;
  bool is_answered_later = false;

  std::int64_t argument(int index) const { return call.arguments[index]; }
  /// For an argument that Linux takes as an `int`.
  int small_argument(int index) const { return static_cast<int>(argument(index)); }

  std::span<const std::byte> input(int index) const {
    return index == 0 ? inputs.first(call.input[0].bytes) : inputs.subspan(call.input[0].bytes);
  }
  std::string_view text(int index) const {
    return {reinterpret_cast<const char*>(input(index).data()), input(index).size()};
  }
  template <class Record>
  Record record(int index) const {
    std::span<const std::byte> bytes = input(index);
    if (bytes.size() != sizeof(Record)) throw CallError{EFAULT};
    return sim::take<Record>(bytes);
  }
  template <class Record>
  std::int64_t give(const Record& result) const {
    sim::append(output, sim::bytes_of(result));
    return 0;
  }

  /// The file of a descriptor, once all the node's stores to it have arrived.
  OpenFile& current_file(std::int64_t descriptor) const {
    OpenFile& file = process.file(descriptor);
    process.require_current(file.inode.get());
    return file;
  }
  /// The directory from which a path starts, given the descriptor that came with it.
  const Path& base(int descriptor, std::string_view path) const;
};

using Result = std::optional<std::int64_t>;

Result data_call(FileCall& call);
Result descriptor_call(FileCall& call);
Result name_call(FileCall& call);
Result attribute_call(FileCall& call);
Result lock_call(FileCall& call);

/// What a link holds, in the guest's terms.
std::string link_target(const Sandbox& sandbox, const Place& place);
/// Refuses the bits that would let others run a file with the rights of whoever runs weft.
void refuse_set_id(std::uint32_t permissions);

}  // namespace weft::host
