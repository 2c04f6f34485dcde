// The order in which blocks are emitted, and which copy of a block a jump goes to.
#include <algorithm>

#include "cpu/x86/emitter.hpp"

namespace weft::cpu::x86 {

/// Blocks keep the order of their addresses. A fast copy and its guard come before their header.
void Emitter::lay_out() {
  const std::vector<Block>& blocks = graph_.blocks();
  nodes_.reserve(2 * blocks.size());
  const auto add = [&](Node::Kind kind, std::size_t block, std::optional<std::size_t> loop) {
    Node& node = nodes_.emplace_back();
    node.kind = kind;
    node.block = block;
    node.label = a_.newLabel();
    node.is_fixed = kind == Node::Kind::fast ? false : blocks[block].is_entry;
    node.position.mapping = loop ? &loop_mappings_[*loop] : &runtime_.standard;
    node.position.floats_loaded = node.position.mapping->needs_floats;
    return &node;
  };

  std::vector<bool> has_fast_copy(blocks.size());
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    const Block& block = blocks[index];
    first_nodes_.push_back(nodes_.size());
    std::optional<FastLoop> plan;
    if (const std::optional<std::size_t> loop = block.loop; loop && block.starts_loop)
      plan = plan_fast_loop(graph_, graph_.loops()[*loop], loop_mappings_[*loop], space_, sample_);
    if (plan) {
      const FastLoop& fast = fast_loops_.emplace_back(std::move(*plan));
      add(Node::Kind::guard, index, block.loop)->guarded = &fast;
      for (const FastLoop::Part& part : fast.parts) {
        Node& node = *add(Node::Kind::fast, part.block, block.loop);
        node.position.fast_loop = &fast;
        node.deferrable = part.deferrable;
        has_fast_copy[part.block] = true;
        if (part.block == index) prepare_fast_header(node, fast);
      }
    }
    Node& node = *add(Node::Kind::ordinary, index, block.loop);
    // With one way in, all that is put off can stay so.
    if (!block.is_entry && block.predecessors.size() == 1 &&
        !has_fast_copy[block.predecessors.front()])
      node.deferrable.set();
  }
}

void Emitter::prepare_fast_header(Node& node, const FastLoop& loop) {
  node.is_fixed = true;
  for (Register guest = 1; guest < isa::register_count; ++guest) {
    if (!node.deferrable[guest] || loop.dead[guest]) continue;
    if (guest < isa::first_float) {
      node.position.unextended.set(guest);
      node.facts.integers[guest].is_word = true;
    } else {
      node.position.raw_doubles.set(guest);
    }
  }
  node.facts.boxed = loop.boxed;
  node.position.awaits_flags = loop.saves_flags_in;
  node.deferrable |= loop.dead;
}

/// Where a jump from the present position goes, if it stays in the region.
std::optional<std::size_t> Emitter::node_at(Address pc) const {
  const std::optional<std::size_t> block = graph_.block_at(pc);
  if (!block) return std::nullopt;
  const auto part_of = [](const FastLoop& loop, std::size_t wanted) -> std::optional<std::size_t> {
    const auto part = std::ranges::find(loop.parts, wanted, &FastLoop::Part::block);
    if (part == loop.parts.end()) return std::nullopt;
    return part - loop.parts.begin();
  };
  if (const FastLoop* loop = at_.fast_loop) {
    if (const std::optional<std::size_t> part = part_of(*loop, *block))
      return first_nodes_[loop->parts.front().block] + 1 + *part;
  }
  const std::size_t first = first_nodes_[*block];
  // Inside a whole loop's ordinary copy, the guard has failed, and would only fail again.
  const FastLoop* guarded = nodes_[first].guarded;
  const bool has_failed = guarded != nullptr && guarded->is_whole && node_ && *node_ > first &&
                          part_of(*guarded, nodes_[*node_].block);
  return has_failed ? ordinary_header(first) : first;
}

std::size_t Emitter::ordinary_header(std::size_t guard) const {
  return guard + 1 + nodes_[guard].guarded->parts.size();
}

}  // namespace weft::cpu::x86
