#pragma once

#include <functional>
#include <string>

#include "host/gdb/target.hpp"
#include "host/loopback.hpp"

namespace weft::host::gdb {

/// Whoever started the server. Both are called only while the target is stopped.
struct Operator {
  std::function<void(const std::string&)> tell;
  /// Asked at each stop, and many times a second. False kills the run.
  std::function<bool()> wants_more;
};

enum class Parting { ended, detached, killed };

/// Serves debuggers, one after another, until the run ends or one of them detaches or kills it. If
/// a connection is lost, the target stays stopped or goes on running, as it was.
Parting serve(LoopbackListener& listener, Target& target, const Operator& user);

}  // namespace weft::host::gdb
