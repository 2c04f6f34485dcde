#include "machine/diagnosis/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <unordered_map>

#include "machine/node_list.hpp"

namespace weft::machine::diagnosis {
namespace {

using Kind = Pending::Kind;

constexpr std::size_t screen_lines = 32, most_statements = 6;
constexpr NodeId nobody = ~NodeId{0};

std::string name_nodes(std::span<const NodeId> nodes) {
  return fmt::format("node{} {}", nodes.size() == 1 ? "" : "s", format_node_list(nodes));
}

/// A peer or tag, as it stands or in terms of the node that has it.
struct Term {
  enum Form : std::uint8_t { plain, plus, exclusive_or } form;
  std::int32_t number;

  auto operator<=>(const Term&) const = default;
  std::uint64_t key() const { return std::uint64_t{form} << 32 | static_cast<NodeId>(number); }
  std::string relative_text() const {
    if (form == exclusive_or) return fmt::format("node xor {}", number);
    return number == 0 ? "node" : fmt::format("node{:+}", number);
  }
};

/// Finds, for each peer or tag, the term that it has in common with the most others.
class Patterns {
 public:
  explicit Patterns(std::uint32_t nodes) : nodes_(nodes) {}

  void count(NodeId node, std::int32_t value) {
    if (!is_node(value)) return;
    for (const Term& term : terms(node, value)) {
      Uses& uses = uses_[term.key()];
      if (std::exchange(uses.last, node) != node) ++uses.nodes;
    }
  }

  Term best(NodeId node, std::int32_t value) const {
    constexpr std::uint32_t least_pattern = 3;
    const auto nodes_with = [this](const Term& term) { return uses_.at(term.key()).nodes; };
    if (!is_node(value)) return {Term::plain, value};
    const Term term = std::ranges::max(terms(node, value), {}, nodes_with);
    return nodes_with(term) >= least_pattern ? term : Term{Term::plain, value};
  }

 private:
  struct Uses {
    NodeId last = nobody;
    std::uint32_t nodes = 0;
  };

  bool is_node(std::int32_t value) const { return value >= 0 && value < nodes_; }

  std::array<Term, 3> terms(NodeId node, std::int32_t value) const {
    // The distance goes the short way round a ring of all the nodes.
    const std::int64_t ahead = (value + nodes_ - node) % nodes_;
    return {{{Term::plain, value},
             {Term::plus, static_cast<std::int32_t>(ahead > nodes_ / 2 ? ahead - nodes_ : ahead)},
             {Term::exclusive_or, value ^ static_cast<std::int32_t>(node)}}};
  }

  std::int64_t nodes_;
  std::unordered_map<std::uint64_t, Uses> uses_;
};

/// Something that is true of some nodes.
struct Statement {
  Kind kind;
  Term peer, tag;

  auto operator<=>(const Statement&) const = default;

  std::string text(std::span<const NodeId> nodes) const {
    return fmt::format(
        "{} {}\n", name_nodes(nodes),
        predicate(kind, nodes.size() > 1,
                  peer.form == Term::plain      ? peer_text(peer.number)
                  : peer == Term{Term::plus, 0} ? "itself"
                                                : peer.relative_text(),
                  tag.form == Term::plain ? tag_text(tag.number) : ", tag " + tag.relative_text()));
  }
};

using Statements = std::map<Statement, std::vector<NodeId>>;

Statements statements_of(const std::vector<Pending>& pending, std::uint32_t nodes) {
  struct Both {
    Patterns peers, tags;
  };
  std::map<Kind, Both> patterns;
  for (const Pending& item : pending) {
    Both& both =
        patterns.try_emplace(item.kind, Both{Patterns(nodes), Patterns(nodes)}).first->second;
    both.peers.count(item.node, item.peer);
    both.tags.count(item.node, item.tag);
  }
  Statements statements;
  for (const Pending& item : pending) {
    const Both& both = patterns.at(item.kind);
    std::vector<NodeId>& list = statements[{item.kind, both.peers.best(item.node, item.peer),
                                            both.tags.best(item.node, item.tag)}];
    if (list.empty() || list.back() != item.node) list.push_back(item.node);
  }
  return statements;
}

/// The statements about the most nodes, with what they wait for before what they hold.
std::string chief_statements(const Statements& statements, const std::string& indent) {
  std::vector<const Statements::value_type*> order;
  for (const auto& entry : statements) order.push_back(&entry);
  std::ranges::stable_sort(order, {}, [](const auto* entry) {
    return std::tuple(entry->first.kind == Kind::arrival, -std::ssize(entry->second),
                      entry->second.front());
  });
  std::string text;
  for (std::size_t index = 0; index < std::min(order.size(), most_statements); ++index)
    text += indent + order[index]->first.text(order[index]->second);
  if (order.size() > most_statements)
    text += fmt::format("{}and {} more such lines\n", indent, order.size() - most_statements);
  return text;
}

std::string group_text(const std::string& common, const Survey::Group& group, std::uint32_t nodes) {
  const Statements statements = statements_of(group.pending, nodes);
  const bool all_named = std::ranges::any_of(
      statements, [&](const auto& entry) { return entry.second.size() == group.nodes.size(); });
  std::string text = all_named ? chief_statements(statements, "  ")
                               : fmt::format("  {}:\n{}", name_nodes(group.nodes),
                                             chief_statements(statements, "    "));
  std::istringstream lines(common);
  for (std::string line; std::getline(lines, line);) text += "      " + line + '\n';
  return text;
}

/// Follows each node's first wait, from the lowest node that leads to a cycle.
std::vector<NodeId> find_cycle(const Survey& survey, std::uint32_t nodes) {
  std::vector<NodeId> next(nodes, nobody), visited_from(nodes, nobody);
  for (const auto& [text, group] : survey.groups) {
    for (const Pending& item : group.pending) {
      if (item.kind <= Kind::probe && static_cast<NodeId>(item.peer) < nodes &&
          next[item.node] == nobody)
        next[item.node] = static_cast<NodeId>(item.peer);
    }
  }
  for (NodeId start = 0; start < nodes; ++start) {
    NodeId node = start;
    for (; node != nobody && visited_from[node] == nobody; node = next[node])
      visited_from[node] = start;
    if (node == nobody || visited_from[node] != start) continue;
    std::vector<NodeId> cycle{node};
    while (next[cycle.back()] != node) cycle.push_back(next[cycle.back()]);
    return cycle;
  }
  return {};
}

}  // namespace

std::string summarise(const Survey& survey, std::uint32_t nodes) {
  // Small groups come first: the odd node out is most often the cause.
  std::vector<const decltype(survey.groups)::value_type*> order;
  for (const auto& entry : survey.groups) order.push_back(&entry);
  std::ranges::sort(order, {}, [](const auto* entry) {
    return std::pair(entry->second.nodes.size(), entry->second.nodes.front());
  });
  const auto text_of = [&](const auto* entry) {
    return group_text(entry->first, entry->second, nodes);
  };
  const std::string largest = order.empty() ? "" : text_of(order.back());
  std::string text;
  std::vector<NodeId> left_out;
  for (std::size_t index = 0; index + 1 < order.size(); ++index) {
    const std::vector<NodeId>& members = order[index]->second.nodes;
    if (left_out.empty() &&
        static_cast<std::size_t>(std::ranges::count(text + largest, '\n')) < screen_lines) {
      text += text_of(order[index]);
    } else {
      left_out.insert(left_out.end(), members.begin(), members.end());
    }
  }
  text += largest;
  std::ranges::sort(left_out);
  if (!left_out.empty()) text += fmt::format("  elsewhere: {}\n", name_nodes(left_out));
  if (!survey.exited.empty()) {
    text += fmt::format("  {} {} exited\n", name_nodes(survey.exited),
                        survey.exited.size() == 1 ? "has" : "have");
  }
  return text;
}

std::string describe_cycle(const Survey& survey, std::uint32_t nodes) {
  constexpr std::size_t most_shown = 8;
  const std::vector<NodeId> cycle = find_cycle(survey, nodes);
  if (cycle.size() < 2) return {};
  return fmt::format("  {} nodes wait in a cycle: {}{} -> {}\n", cycle.size(),
                     fmt::join(std::span(cycle).first(std::min(cycle.size(), most_shown)), " -> "),
                     cycle.size() > most_shown ? fmt::format(" -> ... -> {}", cycle.back()) : "",
                     cycle.front());
}

}  // namespace weft::machine::diagnosis
