// Windows. An origin sends orders, and a coroutine at the target carries them out whenever that
// rank is in an MPI call. Only the target knows its base, size and unit, so that a window's memory
// does not grow with its communicator.
#pragma once

#include "mpi/one_sided/attached.hpp"
#include "mpi/one_sided/target.hpp"
#include "mpi/point_to_point/message.hpp"
#include "mpi/support/map.hpp"

namespace weft::mpi {

/// The tags in a window's own communicator.
enum class Channel { order, body, grant, post, complete, first_reply };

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
  std::uint16_t serial;  ///< Gives the reply a tag of its own, since replies come in any order.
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
  /// A rank that waits for a lock here.
  struct LockRequest {
    int rank;
    bool exclusive;
  };

  MPI_Win handle;
  Ref<Comm> comm;
  MPI_Errhandler handler = MPI_ERRORS_ARE_FATAL;
  int flavour;
  char* base;
  MPI_Aint size;
  int unit;

  // As a target.
  Attached attached;
  Task server;
  messaging::Request next_order;
  int lock_holders = 0;
  bool locked_exclusively = false;
  Array<LockRequest> lock_queue;
  std::size_t lock_queue_served = 0;
  Ref<Group> exposed_to;  ///< Between MPI_Win_post and MPI_Win_wait.
  Task exposure;

  // As an origin.
  Map<Target> targets;
  int unfinished = 0;       ///< The sum of theirs.
  int error = MPI_SUCCESS;  ///< From a reply.
  bool fenced = false;
  Ref<Group> accessing;  ///< Between MPI_Win_start and MPI_Win_complete.
  bool awaits_posts = false;
  int locks = 0;  ///< Those of MPI_Win_lock.
  /// MPI_Win_lock_all takes each lock only when it is needed.
  enum class LockAll : std::uint8_t { no, lazily, unchecked } lock_all = LockAll::no;

  Envelope envelope(int rank, Channel channel) const {
    return Envelope::to(*comm, rank, static_cast<int>(channel));
  }

  Envelope reply_envelope(int rank, const Order& order) const {
    return Envelope::to(*comm, rank, static_cast<int>(Channel::first_reply) + order.serial);
  }

  /// Fails unless an epoch allows access to `rank`. Asks for its permission, if need be.
  Target& begin_access(int rank);
  /// Counts something that a flush of the target has to wait for, or with -1 its end.
  void count_unfinished(Target& target, int change) {
    target.unfinished += change;
    unfinished += change;
  }
  /// Waits for the replies to all orders so far.
  void flush() const;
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
