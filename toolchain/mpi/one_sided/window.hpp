// Windows. An origin sends orders, and a coroutine at the target carries them out whenever that
// rank is in an MPI call. Only the target knows its base, size and unit, so that a window's memory
// does not grow with its communicator.
#pragma once

#include "mpi/point_to_point/message.hpp"

namespace weft::mpi {

/// The tags in a window's own communicator.
enum class Channel { order, body, reply, grant, post, complete };

/// Bytes at the target, counted from an order's displacement.
struct Segment {
  MPI_Aint offset;
  std::size_t bytes;

  MPI_Aint end() const { return offset + static_cast<MPI_Aint>(bytes); }
};

/// What an origin asks for. Each order to access memory gets a reply, with an error code in place
/// of a signature. Segments and data that do not fit here follow as bodies.
struct Order {
  enum class Action : std::uint8_t {
    access,
    compare_and_swap,
    lock_shared,
    lock_exclusive,
    unlock
  };

  Action action;
  bool fetches;          ///< The reply holds the data as it was.
  MPI_Op op;             ///< MPI_REPLACE for a put, MPI_NO_OP for a get.
  MPI_Datatype element;  ///< For the other operations.
  unsigned segment_count;
  MPI_Aint displacement;
  std::size_t bytes;
  Segment segment;  ///< If it is the only one.
  alignas(16) char data[128];

  /// For MPI_Compare_and_swap: the new value, then the one to compare with.
  std::size_t data_bytes() const {
    return op == MPI_NO_OP ? 0 : action == Action::compare_and_swap ? 2 * bytes : bytes;
  }
  bool holds_data() const { return data_bytes() <= sizeof data; }
  std::size_t length() const { return offsetof(Order, data) + (holds_data() ? data_bytes() : 0); }
};

struct Window {
  /// A lock that this rank holds, or that a rank waits for here.
  struct Lock {
    int rank;
    bool exclusive;
    bool granted;  ///< False with MPI_MODE_NOCHECK, where the target is not asked.
  };

  MPI_Win handle;
  Ref<Comm> comm;
  MPI_Errhandler handler = MPI_ERRORS_ARE_FATAL;
  int flavour;
  char* base;
  MPI_Aint size;
  int unit;

  // As a target.
  Array<Segment> attached;  ///< The memory of a dynamic window.
  Task server;
  messaging::Request next_order;
  int lock_holders = 0;
  bool locked_exclusively = false;
  Array<Lock> lock_queue;
  Ref<Group> exposed_to;  ///< Between MPI_Win_post and MPI_Win_wait.
  Task exposure;

  // As an origin.
  int unanswered = 0;
  int error = MPI_SUCCESS;  ///< From a reply.
  bool fenced = false;
  Ref<Group> accessing;  ///< Between MPI_Win_start and MPI_Win_complete.
  Task posts;            ///< Done when all of those have posted.
  Array<Lock> locks;
  /// MPI_Win_lock_all takes each lock only when it is needed.
  enum class LockAll : std::uint8_t { no, lazily, unchecked } lock_all = LockAll::no;

  Envelope envelope(int rank, Channel channel) const {
    return Envelope::to(*comm, rank, static_cast<int>(channel));
  }

  /// Fails unless an epoch allows access to `rank`.
  void begin_access(int rank);
  /// Waits for the replies to all orders so far.
  void flush();
  void check_no_epoch() const;

  static Window& find(MPI_Win handle) { return table.get(handle, MPI_ERR_WIN, "window"); }
  static Blame blame(MPI_Win handle) { return {handle, find(handle).handler}; }
  static Table<Window, first_handle(Kind::window)> table;
};

inline constinit decltype(Window::table) Window::table;

/// Carries out orders until `window.next_order` is cancelled.
Task serve(Window& window);

/// Sends a message with no data, and does not wait.
Background signal(Envelope to);

}  // namespace weft::mpi
