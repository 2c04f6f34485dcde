#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cli/command.hpp"
#include "machine/description.hpp"

namespace weft::cli {

/// Found from where this program is, so that an installation can be moved.
machine::Home home();

/// The options that choose a machine, which most commands share.
struct MachineOptions {
  machine::MachineChoice choice;
  std::optional<std::uint32_t> threads;

  std::vector<Option> options();
  machine::Description describe() const { return machine::describe(choice, home()); }
};

}  // namespace weft::cli
