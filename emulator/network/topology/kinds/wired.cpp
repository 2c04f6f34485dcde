// A network whose user lists which link of which node joins which, as on a transputer board.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "network/topology/kinds/kinds.hpp"
#include "network/topology/search.hpp"
#include "sim/error.hpp"

namespace weft::network {
namespace {

constexpr std::uint32_t least_links = 4;  // Of a node, as a transputer had.
constexpr std::uint32_t most_links = 256;
constexpr std::uint32_t most_wired_nodes = 8192;

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw sim::SettingError("links", fmt::format(format, std::forward<Arguments>(arguments)...));
}

struct Cable {
  Channel from, to;
  bool two_way;
};

Channel parse_end(std::string_view end, std::string_view cable, std::uint32_t nodes) {
  const std::optional<Channel> port = parse_port(end);
  if (!port)
    refuse("'{:.80}' is not a link; write NODE.LINK - NODE.LINK, such as 0.1 - 3.2", cable);
  if (port->router >= nodes) {
    refuse("'{:.80}': there is no port {}.{}; the last node is {}", cable, port->router, port->port,
           nodes - 1);
  }
  if (port->port >= most_links) {
    refuse("'{:.80}': there is no port {}.{}; a node's last link is {}", cable, port->router,
           port->port, most_links - 1);
  }
  return *port;
}

Cable parse_cable(std::string_view text, std::uint32_t nodes) {
  const std::size_t first = std::min(text.find_first_of("<->"), text.size());
  const std::size_t after = std::min(text.find_first_not_of("<->", first), text.size());
  const Channel left = parse_end(text.substr(0, first), text, nodes);
  const Channel right = parse_end(text.substr(after), text, nodes);
  const bool leftwards = text[first] == '<';
  const bool rightwards = text[after - 1] == '>';
  if (left.router == right.router && left.port == right.port) {
    refuse("'{:.80}' joins port {}.{} to itself", text, left.router, left.port);
  }
  return leftwards ? Cable{right, left, rightwards} : Cable{left, right, !rightwards};
}

class Wired final : public Topology {
 public:
  explicit Wired(const Spec& spec) {
    const bool sized = !spec.sides.empty();
    std::uint32_t count = sized ? spec.nodes() : 1;
    if (count > most_wired_nodes) {
      throw sim::InputError(fmt::format("it has at most {} nodes", most_wired_nodes));
    }
    if (spec.links.empty() && !(sized && count == 1)) {
      throw sim::InputError(
          "it needs a list under the key 'links', such as [0.1 - 1.0, 1.1 - 2.0]");
    }
    std::uint32_t links = least_links;
    std::vector<Cable> cables;
    for (const std::string& text : spec.links) {
      const Cable cable = parse_cable(text, sized ? count : most_wired_nodes);
      count = std::max({count, cable.from.router + 1, cable.to.router + 1});
      links = std::max({links, cable.from.port + 1, cable.to.port + 1});
      cables.push_back(cable);
    }
    add_nodes(count, links);
    plug(cables, spec.links);
    require_connected();
  }

 private:
  void plug(const std::vector<Cable>& cables, const std::vector<std::string>& texts) {
    std::map<std::pair<std::uint32_t, bool>, std::size_t> users;  // Of each output and input.
    for (std::size_t i = 0; i < cables.size(); ++i) {
      const auto claim = [&](Channel end, bool input) {
        const auto [user, fresh] = users.try_emplace({port_index(end.router, end.port), input}, i);
        if (fresh) return;
        refuse("port {}.{} is wired twice, by '{:.80}' and by '{:.80}'", end.router, end.port,
               texts[user->second], texts[i]);
      };
      const auto lay = [&](Channel from, Channel to) {
        claim(from, false);
        claim(to, true);
        connect(from, to);
      };
      lay(cables[i].from, cables[i].to);
      if (cables[i].two_way) lay(cables[i].to, cables[i].from);
    }
  }

  void require_connected() const {
    Search search(*this);
    search.from(0);
    for (NodeId node = 0; node < nodes(); ++node) {
      if (!search.reached(node)) refuse("no path leads from node 0 to node {}", node);
    }
    search.towards(0);
    for (NodeId node = 0; node < nodes(); ++node) {
      if (!search.reached(node)) refuse("no path leads from node {} to node 0", node);
    }
  }
};

}  // namespace

TopologyKind kinds::wired() {
  return {"wired", "", [](const Spec& spec) { return std::make_unique<Wired>(spec); }};
}

}  // namespace weft::network
