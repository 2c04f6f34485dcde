// GDB's `monitor` commands.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "machine/machine.hpp"

namespace weft::debugger {

/// GDB slows down with every thread.
inline constexpr std::uint32_t nodes_selected_at_first = 256, most_selected_nodes = 8192;

/// `node` is the one that is meant if the command names none. Returns lines for the user.
std::string run_monitor_command(std::string_view command, const machine::Machine& machine,
                                std::uint32_t node, std::vector<bool>& selected);

}  // namespace weft::debugger
