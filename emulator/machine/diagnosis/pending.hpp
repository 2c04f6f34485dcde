// What a node's messaging software has left unfinished, read from its memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "node/node.hpp"

namespace weft::machine::diagnosis {

using network::NodeId;

struct Pending {
  /// All but the last are things that a node waits for.
  enum class Kind : std::uint8_t { receive, send, probe, control_network, arrival };
  static constexpr std::int32_t any = -1, collective_tag = -2;

  NodeId node;
  Kind kind;
  std::int32_t peer, tag;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(node, kind, peer, tag);
  }
};

/// Appends at most `most` of each kind, the oldest first.
void read_pending(const node::Node& node, std::size_t most, std::vector<Pending>& into);

/// "node 3", "link 1" or "any node".
std::string peer_text(std::int32_t peer);
/// ", tag 7", ", any tag" or ", in a collective".
std::string tag_text(std::int32_t tag);
/// What follows the names of the nodes: "waits to receive from node 3, tag 7".
std::string predicate(Pending::Kind kind, bool plural, const std::string& peer,
                      const std::string& tag);

}  // namespace weft::machine::diagnosis
