#include <numeric>

#include "cli/commands.hpp"
#include "cli/machine_options.hpp"
#include "cli/output.hpp"
#include "machine/node_list.hpp"
#include "report/route_report.hpp"
#include "sim/names.hpp"

namespace weft::cli {
namespace {

class Route final : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax{"route",
                  "Follow one packet or multicast through an empty network",
                  "",
                  false,
                  machine_.options(),
                  {"weft route -t hypercube:16 --from 6 --to 13 --tables",
                   "weft route -t mesh:4x3 --from 0 --to 3,4,5,6,10 --multicast steiner"}};
    syntax.add({text_option("--from", "NODE", from_, "The source"),
                text_option("--to", "NODE[,NODE...]", to_, "The targets, as in 3,8-11, or all"),
                setting_option("--flits", "M", "network.packet_flits", "The packet's length"),
                setting_option("--multicast", "TREE", "network.multicast",
                               "For several targets: unicast, shortest or steiner"),
                flag("--tables", tables_, "Give the routing table of each router on the way"),
                flag("--json", json_, "Print JSON")});
    return syntax;
  }

  int run(const std::vector<std::string>& /*operands*/) override {
    if (!from_ || !to_) throw sim::InputError("give both ends, as in --from 0 --to 5");
    machine_.choice.settings.insert(machine_.choice.settings.end(), settings_.begin(),
                                    settings_.end());
    machine::Description description = machine_.describe(home());
    description.network.loss = 0;  // The question is about a packet that arrives.
    const auto fabric = description.resolve(1);
    const std::vector<network::NodeId> sources =
        machine::parse_node_list(*from_, fabric->topology().nodes(), "--from");
    if (sources.size() != 1) throw sim::InputError("--from: give one node");
    std::vector<network::NodeId> targets = parse_targets(fabric->topology().nodes());
    const bool several = targets.size() > 1;
    if (several) std::erase(targets, sources.front());
    try {
      const report::RouteResult result{*fabric, sources.front(),
                                       targets, several,
                                       tables_, network::travel(*fabric, sources.front(), targets)};
      print(json_ ? report::route_json(result) : report::route_text(result));
    } catch (const sim::SettingError& error) {
      throw description.locate(error);
    }
    return 0;
  }

 private:
  /// An option that stands for a machine-file key.
  Option setting_option(const std::string& name, std::string placeholder, const std::string& key,
                        std::string help) {
    return {name, std::move(placeholder), std::move(help),
            [this, name, key](const std::string& text) {
              settings_.push_back({.key = key, .values = {text}, .place = name});
            }};
  }

  std::vector<network::NodeId> parse_targets(std::uint32_t nodes) const {
    if (sim::folded(*to_) != "all") return machine::parse_node_list(*to_, nodes, "--to");
    std::vector<network::NodeId> targets(nodes);
    std::iota(targets.begin(), targets.end(), 0);
    return targets;
  }

  MachineOptions machine_;
  std::optional<std::string> from_, to_;
  std::vector<machine::Setting> settings_;
  bool tables_ = false, json_ = false;
};

}  // namespace

std::unique_ptr<Command> route_command() { return std::make_unique<Route>(); }

}  // namespace weft::cli
