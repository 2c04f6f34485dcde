// Command lines as people type them, also those who come from mpirun or smpirun.
#pragma once

#include <string>

#include "cli/command.hpp"

namespace weft::cli {

/// `word`, which starts with '-', as the parser wants it: "-np" is "-n", "-seed" is "--seed", and
/// "-n=4" is "-n4". Throws an InputError for a launcher's option that weft has no use for.
std::string own_spelling(const Syntax& syntax, std::string word);

/// The option with this name, or null for --help. Throws an InputError that says what to write.
const Option* find_option(const Syntax& syntax, const std::string& name);

/// What may have been meant by an operand of a command that takes none.
std::string advice_on_operand(const Syntax& syntax, const std::string& operand);

}  // namespace weft::cli
