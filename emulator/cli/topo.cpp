#include <algorithm>

#include "cli/commands.hpp"
#include "cli/machine_options.hpp"
#include "cli/output.hpp"
#include "network/topology/registry.hpp"
#include "report/topology_drawing.hpp"
#include "report/topology_report.hpp"

namespace weft::cli {
namespace {

using Topologies = std::vector<const network::Topology*>;

class Topo final : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax{"topo",
                  "Measure, compare or draw topologies; with none given, the machine's own",
                  "[TOPOLOGY...]",
                  false,
                  machine_.options(),
                  {"weft topo hypercube:64", "weft topo mesh:8x8 torus:8x8 fat-tree:64 -n 1024",
                   "weft topo -m board.yaml --svg --ports > board.svg",
                   "weft topo --emulate mesh:8x8 pm2i:64 shuffle-exchange:64 hypercube:64"}};
    syntax.add(format_options(format_));
    syntax.add(
        {flag("--svg", svg_, "Print a drawing"), flag("--dot", dot_, "Print a graph for Graphviz"),
         flag("--ports", ports_, "In a drawing, number the ports at the ends of each link"),
         flag("--emulate", emulate_, "Print what it costs each to emulate the others' links")});
    return syntax;
  }

  int run(const std::vector<std::string>& operands) override {
    if (int{svg_} + int{dot_} + int{format_ != Format::table || emulate_} > 1) {
      throw sim::InputError("--svg and --dot go with no other format, and not with --emulate");
    }
    if (ports_ && !svg_ && !dot_) throw sim::InputError("--ports needs --svg or --dot");
    const Topologies topologies = build(operands);
    print(svg_       ? report::topology_svg(topologies, ports_)
          : dot_     ? graphs(topologies)
          : emulate_ ? emulations(topologies)
                     : figures(topologies));
    return 0;
  }

 private:
  Topologies build(std::vector<std::string> specs) {
    if (machine_.choice.topology) specs.insert(specs.begin(), *machine_.choice.topology);
    Topologies topologies;
    for (std::size_t i = 0; i < std::max<std::size_t>(specs.size(), 1); ++i) {
      if (!specs.empty()) machine_.choice.topology = specs[i];
      const machine::Description description = machine_.describe(home());
      try {
        built_.push_back(network::make_topology(description.network.topology));
      } catch (const sim::SettingError& error) {
        if (!specs.empty() && error.key() == "topology") throw;
        throw description.locate(error);
      }
      topologies.push_back(built_.back().get());
    }
    return topologies;
  }

  std::string graphs(const Topologies& topologies) const {
    std::string text;
    for (const network::Topology* topology : topologies)
      text += report::topology_dot(*topology, ports_);
    return text;
  }

  std::string figures(const Topologies& topologies) const {
    std::vector<network::Figures> all;
    for (const network::Topology* topology : topologies) all.push_back(network::measure(*topology));
    return format_ == Format::json  ? report::figures_json(all).pretty()
           : format_ == Format::csv ? report::figures_sheet(all).csv()
                                    : report::figures_table(all).text();
  }

  std::string emulations(const Topologies& topologies) const {
    std::vector<report::EmulationCase> cases;
    for (const network::Topology* host : topologies) {
      for (const network::Topology* guest : topologies) {
        if (host == guest || guest->has_switches()) continue;
        cases.push_back({host->name(), guest->name(), network::emulate(*host, *guest)});
      }
    }
    if (cases.empty()) {
      throw sim::InputError("--emulate needs two topologies or more, one of them without switches");
    }
    const report::Table table = report::emulation_table(cases);
    return format_ == Format::json  ? report::emulation_json(cases).pretty()
           : format_ == Format::csv ? table.csv()
                                    : table.text();
  }

  MachineOptions machine_;
  Format format_ = Format::table;
  bool svg_ = false, dot_ = false, ports_ = false, emulate_ = false;
  std::vector<std::unique_ptr<network::Topology>> built_;
};

}  // namespace

std::unique_ptr<Command> topo_command() { return std::make_unique<Topo>(); }

}  // namespace weft::cli
