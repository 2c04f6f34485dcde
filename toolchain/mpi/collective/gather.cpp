// Gather, scatter and allgather.
#include "mpi/collective/algorithms.hpp"
#include "mpi/collective/tree.hpp"

namespace weft::mpi {
namespace {

/// Whether parts go straight between root and rank. That suits long ones, which a tree would copy
/// again and again. When sizes vary, only the team's size is known to all.
bool goes_directly(const Team& team, const Buffer& own, Sizes sizes) {
  return sizes == Sizes::equal ? own.bytes() >= long_data / 4 : team.size() <= small_team;
}

/// Runs `transfer(rank)` for every rank but one, a few at a time.
Task for_each_rank(int size, int except, auto transfer) {
  Array<Task> tasks;
  for (int rank = 0; rank < size; ++rank) {
    if (rank != except) tasks.push_back(transfer(rank));
    if (tasks.size() == direct_window || rank == size - 1) co_await join(tasks);
  }
}

Task collect(const Team& team, const Parts& all, int except) {
  return for_each_rank(team.size(), except,
                       [&](int rank) { return receive_directly(team, rank, all[rank]); });
}

Task hand_out(const Team& team, const Parts& all, int except) {
  return for_each_rank(team.size(), except, [&](int rank) {
    return send_directly(team, rank, Packed::reading(all[rank]));
  });
}

void copy_unless_in_place(const Buffer& from, const Buffer& to) {
  if (from.base != to.base || from.type != to.type) copy(from, to);
}

/// Comes before each part that goes up a tree, when sizes vary.
struct Outline {
  std::size_t bytes;
  std::uint64_t signature;
};

/// The root's last step: `blocks` has the others' parts in the tree's order.
void unpack_blocks(const Tree& tree, const char* blocks, const Parts& all, Sizes sizes) {
  for (int position = 1; position < tree.extent(); ++position) {
    const Buffer part = all[tree.rank_at(position)];
    Outline outline{part.bytes(), 0};
    if (sizes == Sizes::varying) {
      std::memcpy(&outline, std::exchange(blocks, blocks + sizeof outline), sizeof outline);
      if (const int error = check_arrival(part, outline.signature, outline.bytes)) defer(error);
    }
    part.unpack(std::exchange(blocks, blocks + outline.bytes), outline.bytes);
  }
}

Task gather_up_tree(const Team& team, Buffer own, const Parts& all, int root, Sizes sizes) {
  const Tree tree(team, root);
  const Outline outline{own.bytes(), own.signature()};
  Array<char> blocks;
  if (!tree.is_root()) {
    if (sizes == Sizes::varying)
      std::memcpy(blocks.extend(sizeof outline), &outline, sizeof outline);
    own.pack(blocks.extend(outline.bytes));
  }
  for (int distance = 1; distance < tree.extent(); distance *= 2) {
    std::size_t bytes = outline.bytes * to_size(tree.extent_of_child(distance));
    if (sizes == Sizes::varying) co_await team.receive(tree.child(distance), &bytes, sizeof bytes);
    co_await team.receive(tree.child(distance), blocks.extend(bytes), bytes);
  }
  if (tree.is_root()) co_return unpack_blocks(tree, blocks.data(), all, sizes);
  const std::size_t bytes = blocks.size();
  if (sizes == Sizes::varying) co_await team.send(tree.parent(), &bytes, sizeof bytes);
  co_await team.send(tree.parent(), blocks.data(), bytes);
}

/// When sizes vary, each subtree's data comes after the offsets of its parts.
Task scatter_down_tree(const Team& team, const Parts& all, Buffer own, int root, Sizes sizes) {
  const Tree tree(team, root);
  const bool varying = sizes == Sizes::varying;
  Array<std::size_t> offsets(varying ? to_size(tree.extent()) + 1 : 0);
  Array<char> blocks;
  Pieces pieces{nullptr, own.bytes() * to_size(tree.extent()), own.bytes(),
                varying ? offsets.data() : nullptr};
  if (tree.is_root()) {
    for (int position = 0; position < tree.extent(); ++position) {
      const Buffer part = all[tree.rank_at(position)];
      if (varying) offsets[position] = blocks.size();
      part.pack(blocks.extend(part.bytes()));
    }
    if (varying) offsets.back() = blocks.size();
  } else {
    if (varying)
      co_await team.receive(tree.parent(), offsets.data(), offsets.size() * sizeof(std::size_t));
    const std::size_t bytes = pieces.length(0, tree.extent());
    co_await team.receive(tree.parent(), blocks.extend(bytes), bytes);
    copy({blocks.data(), static_cast<MPI_Aint>(pieces.length(0, 1))}, own);
  }
  for (int distance = tree.farthest_child(); distance > 0; distance /= 2) {
    const int count = tree.extent_of_child(distance);
    if (varying)
      co_await team.send(tree.child(distance), &offsets[distance],
                         (to_size(count) + 1) * sizeof(std::size_t));
    co_await team.send(tree.child(distance), blocks.data() + pieces.length(0, distance),
                       pieces.length(distance, count));
  }
}

/// The parts of a buffer, packed in the order of the ranks.
class PackedParts {
 public:
  PackedParts(const Parts& parts, int count) : parts_(parts), count_(count) {
    if (parts.are_equal()) {
      whole_ = Packed::writing(parts.together(count));
      pieces_ = {whole_.data(), whole_.bytes(), parts[0].bytes(), nullptr};
      return;
    }
    offsets_.push_back(0);
    for (int i = 0; i < count; ++i) offsets_.push_back(offsets_.back() + parts[i].bytes());
    pieces_ = {copy_.extend(offsets_.back()), offsets_.back(), 0, offsets_.data()};
  }

  const Pieces& pieces() const { return pieces_; }

  void deliver() const {
    whole_.deliver();
    for (int i = 0; !offsets_.empty() && i < count_; ++i)
      parts_[i].unpack(pieces_.at(i), pieces_.length(i, 1));
  }

 private:
  const Parts& parts_;
  int count_;
  Packed whole_;
  Array<std::size_t> offsets_;
  Array<char> copy_;
  Pieces pieces_{};
};

Task allgather(Team team, const void* data, int count, MPI_Datatype type, Parts all) {
  const bool inter = team.comm().inter;
  const Buffer own =
      data == MPI_IN_PLACE && !inter ? all[team.rank()] : Buffer::checked(data, count, type);
  const Team remote = team.remote();
  const PackedParts packed(all, remote.size());
  const Pieces& pieces = packed.pieces();
  if (inter) {
    // Each side's first rank collects from the other side, and passes all on.
    const Task sending = send_directly(remote, 0, Packed::reading(own));
    if (team.rank() == 0) {
      co_await for_each_rank(remote.size(), MPI_PROC_NULL, [&](int rank) {
        return receive_directly(remote, rank,
                                {pieces.at(rank), static_cast<MPI_Aint>(pieces.length(rank, 1))});
      });
    }
    co_await broadcast(team, pieces.data, pieces.bytes, 0);
    co_await sending;
  } else {
    team.carry(all.type());
    if (const int error = check_arrival(all[team.rank()], own.signature(), own.bytes()))
      raise(error);
    own.pack(pieces.at(team.rank()));
    co_await share_pieces(team, pieces);
  }
  packed.deliver();
}

/// Runs a gather or a scatter. `own` is not looked at where the standard says that it is ignored.
Task run_rooted(bool gathering, Team team, const void* data, int count, MPI_Datatype type,
                Parts all, int root, Sizes sizes) {
  if (root == MPI_PROC_NULL) co_return;
  const Team remote = team.remote();
  if (root == MPI_ROOT) {
    const Task task =
        gathering ? collect(remote, all, MPI_PROC_NULL) : hand_out(remote, all, MPI_PROC_NULL);
    co_await task;
    co_return;
  }
  const Buffer own =
      data == MPI_IN_PLACE && team.is_root(root) ? all[root] : Buffer::checked(data, count, type);
  const Ref<const Datatype> kept_type = *own.type;
  // A rank with nothing to send may name any type, and yet has to pass on the others' data.
  if (sizes == Sizes::equal) team.carry(team.is_root(root) ? all.type() : *own.type);
  Task task;
  if (team.comm().inter) {
    task = gathering ? send_directly(remote, root, Packed::reading(own))
                     : receive_directly(remote, root, own);
  } else {
    task = gathering ? gather(team, own, all, root, sizes) : scatter(team, all, own, root, sizes);
  }
  co_await task;
}

Parts equal_at_root(const Team& team, int root, const void* data, int count, MPI_Datatype type) {
  team.check_root(root);
  return team.is_root(root) ? Parts::equal(Buffer::checked(data, count, type)) : Parts();
}

Parts varying_at_root(const Team& team, int root, const void* data, const int* counts,
                      const int* places, MPI_Datatype type) {
  team.check_root(root);
  return team.is_root(root) ? Parts::varying(data, counts, places, type, team.comm().peers->size())
                            : Parts();
}

/// Pieces from `first` on, which are two runs of bytes if they wrap round the end.
struct Wrapped {
  char* data[2];
  std::size_t bytes[2];

  Wrapped(const Pieces& pieces, int first, int count, int size) {
    const int before_end = std::min(count, size - first);
    data[0] = pieces.at(first);
    bytes[0] = pieces.length(first, before_end);
    data[1] = pieces.at(0);
    bytes[1] = pieces.length(0, count - before_end);
  }
};

/// Bruck's allgather: the run of pieces that a rank has doubles in each round.
Task share_by_doubling(const Team& team, const Pieces& pieces, int first) {
  const int size = team.size(), own = (team.rank() - first + size) % size;
  for (int held = 1; held < size; held *= 2) {
    const int count = std::min(held, size - held);
    const Wrapped out(pieces, own, count, size), in(pieces, (own + held) % size, count, size);
    const auto from = [&](int run) {
      return in.bytes[run] != 0 ? (team.rank() + held) % size : MPI_PROC_NULL;
    };
    const auto to = [&](int run) {
      return out.bytes[run] != 0 ? (team.rank() - held + size) % size : MPI_PROC_NULL;
    };
    const Team::Step first_run = team.receive(from(0), in.data[0], in.bytes[0]);
    const Team::Step second_run = team.receive(from(1), in.data[1], in.bytes[1]);
    for (int run = 0; run < 2; ++run) co_await team.send(to(run), out.data[run], out.bytes[run]);
    co_await first_run;
    co_await second_run;
  }
}

Task share_through_root(const Team& team, const Pieces& pieces, int first) {
  const Tree tree(team, first);
  const int own = tree.position();
  for (int distance = 1; distance < tree.extent(); distance *= 2) {
    co_await team.receive(tree.child(distance), pieces.at(own + distance),
                          pieces.length(own + distance, tree.extent_of_child(distance)));
  }
  if (!tree.is_root())
    co_await team.send(tree.parent(), pieces.at(own), pieces.length(own, tree.extent()));
  co_await release(team, pieces.data, pieces.bytes, first);
}

}  // namespace

Task share_pieces(const Team& team, const Pieces& pieces, int first) {
  const bool through_root = team.size() > small_team && pieces.bytes < long_data;
  return through_root ? share_through_root(team, pieces, first)
                      : share_by_doubling(team, pieces, first);
}

Task gather(const Team& team, Buffer own, const Parts& all, int root, Sizes sizes) {
  if (team.rank() == root) {
    copy_unless_in_place(own, all[root]);
    own = all[root];
  }
  if (!goes_directly(team, own, sizes)) return gather_up_tree(team, own, all, root, sizes);
  return team.rank() == root ? collect(team, all, root)
                             : send_directly(team, root, Packed::reading(own));
}

Task scatter(const Team& team, const Parts& all, Buffer own, int root, Sizes sizes) {
  if (team.rank() == root) {
    copy_unless_in_place(all[root], own);
    own = all[root];
  }
  if (!goes_directly(team, own, sizes)) return scatter_down_tree(team, all, own, root, sizes);
  return team.rank() == root ? hand_out(team, all, root) : receive_directly(team, root, own);
}

namespace api {

Task MPI_Gather(const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count,
                MPI_Datatype in_type, int root, const Team& team) {
  return run_rooted(true, team, out, out_count, out_type,
                    equal_at_root(team, root, in, in_count, in_type), root, Sizes::equal);
}

Task MPI_Gatherv(const void* out, int out_count, MPI_Datatype out_type, void* in, const int* counts,
                 const int* places, MPI_Datatype in_type, int root, const Team& team) {
  return run_rooted(true, team, out, out_count, out_type,
                    varying_at_root(team, root, in, counts, places, in_type), root, Sizes::varying);
}

Task MPI_Scatter(const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count,
                 MPI_Datatype in_type, int root, const Team& team) {
  return run_rooted(false, team, in, in_count, in_type,
                    equal_at_root(team, root, out, out_count, out_type), root, Sizes::equal);
}

Task MPI_Scatterv(const void* out, const int* counts, const int* places, MPI_Datatype out_type,
                  void* in, int in_count, MPI_Datatype in_type, int root, const Team& team) {
  return run_rooted(false, team, in, in_count, in_type,
                    varying_at_root(team, root, out, counts, places, out_type), root,
                    Sizes::varying);
}

Task MPI_Allgather(const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count,
                   MPI_Datatype in_type, const Team& team) {
  return allgather(team, out, out_count, out_type,
                   Parts::equal(Buffer::checked(in, in_count, in_type)));
}

Task MPI_Allgatherv(const void* out, int out_count, MPI_Datatype out_type, void* in,
                    const int* counts, const int* places, MPI_Datatype in_type, const Team& team) {
  return allgather(team, out, out_count, out_type,
                   Parts::varying(in, counts, places, in_type, team.comm().peers->size()));
}

}  // namespace api
}  // namespace weft::mpi

#include "entries/collective/gather.inc"
