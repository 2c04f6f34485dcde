// The figures of topologies, and what it costs them to emulate each other.
#pragma once

#include <string>
#include <vector>

#include "network/topology/emulation.hpp"
#include "network/topology/figures.hpp"
#include "report/json.hpp"
#include "report/table.hpp"

namespace weft::report {

/// For people: a column for each topology.
Table figures_table(const std::vector<network::Figures>& all);
/// For programs: a row for each.
Table figures_sheet(const std::vector<network::Figures>& all);
/// The fields of one topology, or a list `topologies` of several.
Json figures_json(const std::vector<network::Figures>& all);

struct EmulationCase {
  std::string host, guest;
  network::Emulation cost;
};

Table emulation_table(const std::vector<EmulationCase>& cases);
Json emulation_json(const std::vector<EmulationCase>& cases);

}  // namespace weft::report
