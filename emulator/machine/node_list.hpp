// Sets of nodes as text: "0,4-7".
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::machine {

/// In order, without repeats. Throws an InputError that starts with `place`.
std::vector<std::uint32_t> parse_node_list(std::string_view text, std::uint32_t nodes,
                                           std::string_view place);

/// `nodes` is in order. A long list is cut short.
std::string format_node_list(std::span<const std::uint32_t> nodes);

}  // namespace weft::machine
