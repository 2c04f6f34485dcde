#include "mpi/datatype/datatype.hpp"

#include <limits>

namespace weft::mpi {

constinit decltype(DerivedType::table) DerivedType::table;

namespace {

/// The least and greatest of some offsets.
struct Range {
  MPI_Aint low = std::numeric_limits<MPI_Aint>::max();
  MPI_Aint high = std::numeric_limits<MPI_Aint>::min();

  bool empty() const { return low > high; }
  void include(const Range& origins, MPI_Aint offset) {
    low = std::min(low, origins.low + offset);
    high = std::max(high, origins.high + offset);
  }
};

/// Where the items of a block begin, over all its repeats.
Range origins_of(const Datatype& type, const Block& block) {
  const MPI_Aint last_item = (block.count - 1) * block.type->extent;
  const MPI_Aint last_repeat = (type.repeats - 1) * type.stride;
  return {block.displacement + std::min(last_item, 0L) + std::min(last_repeat, 0L),
          block.displacement + std::max(last_item, 0L) + std::max(last_repeat, 0L)};
}

void find_bounds(Datatype& type) {
  Range data, lower, upper, explicit_lower, explicit_upper;
  for (const Block& block : type.blocks) {
    const Datatype& part = *block.type;
    const Range origins = origins_of(type, block);
    (part.explicit_lb ? explicit_lower : lower).include(origins, part.lb);
    (part.explicit_ub ? explicit_upper : upper).include(origins, part.lb + part.extent);
    if (part.size == 0) continue;
    data.include(origins, part.true_lb);
    data.include(origins, part.true_lb + part.true_extent);
  }
  if (type.blocks.empty()) return;
  type.explicit_lb = !explicit_lower.empty();
  type.explicit_ub = !explicit_upper.empty();
  type.lb = (type.explicit_lb ? explicit_lower : lower).low;
  type.extent = (type.explicit_ub ? explicit_upper : upper).high - type.lb;
  if (data.empty()) return;
  type.true_lb = data.low;
  type.true_extent = data.high - data.low;
}

void sum_up_data(Datatype& type) {
  MPI_Aint end = 0;  // Of the previous block's data.
  for (const Block& block : type.blocks) {
    const Datatype& part = *block.type;
    if (part.size == 0) continue;
    const bool first = type.size == 0;
    const MPI_Aint start = block.displacement + part.true_lb;
    type.dense = type.dense && is_one_run(part, block.count) && (first || start == end);
    end = start + block.count * part.size;
    type.element = first || type.element == part.element ? part.element : MPI_DATATYPE_NULL;
    type.size += block.count * part.size;
    type.external_size += block.count * part.external_size;
    type.signature = type.signature + part.signature * to_size(block.count);
    type.alignment = std::max(type.alignment, part.alignment);
  }
  type.dense = type.dense && (type.repeats == 1 || type.size == 0 || type.stride == type.size);
  type.size *= type.repeats;
  type.external_size *= type.repeats;
  type.signature = type.signature * to_size(type.repeats);
}

/// Takes whole basic elements from a row of items while their `measure` fits in `budget`.
Prefix prefix_of(const Datatype& whole, MPI_Aint budget, MPI_Aint (*measure)(const Datatype&)) {
  Prefix prefix;
  const auto take = [&](const Signature& signature, MPI_Aint bytes, MPI_Aint cost, MPI_Aint most) {
    const MPI_Aint count = cost == 0 ? most : std::min(most, budget / cost);
    prefix.signature = prefix.signature + signature * to_size(count);
    prefix.bytes += count * bytes;
    budget -= count * cost;
    return count == most;
  };
  if (whole.size == 0) return prefix;
  take(whole.signature, whole.size, measure(whole), budget);
  // What is left is less than one item of `type`.
  for (const Datatype* type = &whole; budget > 0 && !type->blocks.empty();) {
    Signature round;
    for (const Block& block : type->blocks)
      round = round + block.type->signature * to_size(block.count);
    take(round, type->size / type->repeats, measure(*type) / type->repeats, type->repeats);
    for (const Block& block : type->blocks) {
      type = block.type;
      if (!take(type->signature, type->size, measure(*type), block.count)) break;
    }
  }
  return prefix;
}

}  // namespace

DerivedType& DerivedType::create(Array<Block> blocks, MPI_Aint repeats, MPI_Aint stride) {
  DerivedType& type = table.create();
  for (const Block& block : blocks) {
    const Datatype& part = *block.type;
    const bool adds_nothing = part.size == 0 && !part.explicit_lb && !part.explicit_ub;
    if (repeats == 0 || block.count == 0 || adds_nothing) continue;
    part.retain();
    type.own_blocks.push_back(block);
  }
  type.blocks = type.own_blocks;
  type.repeats = repeats;
  type.stride = stride;
  find_bounds(type);
  sum_up_data(type);
  type.contiguous = type.dense && (type.extent == type.size || type.size == 0);
  return type;
}

DerivedType& DerivedType::create(Block block, MPI_Aint repeats, MPI_Aint stride) {
  return create(Array<Block>(&block, 1), repeats, stride);
}

void DerivedType::resize(MPI_Aint new_lb, MPI_Aint new_extent) {
  lb = new_lb;
  extent = new_extent;
  explicit_lb = explicit_ub = true;
  contiguous = dense && (extent == size || size == 0);
}

DerivedType::~DerivedType() {
  for (const Block& block : blocks) block.type->release();
}

void release_derived(DerivedType& type) {
  if (--type.references == 0) DerivedType::table.destroy(type);
}

Prefix prefix_of_bytes(const Datatype& type, MPI_Aint bytes) {
  return prefix_of(type, bytes, [](const Datatype& part) { return part.size; });
}

Prefix prefix_of_elements(const Datatype& type, MPI_Aint elements) {
  return prefix_of(type, elements, [](const Datatype& part) {
    return static_cast<MPI_Aint>(part.signature.elements);
  });
}

}  // namespace weft::mpi
