// Texts about all the commands, made from their declarations.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"

namespace weft::cli {

std::string overview(const std::vector<Syntax>& commands);
/// In roff.
std::string manual_page(const std::vector<Syntax>& commands, std::string_view version);
std::string bash_completion(const std::vector<Syntax>& commands, const machine::Home& home);

}  // namespace weft::cli
