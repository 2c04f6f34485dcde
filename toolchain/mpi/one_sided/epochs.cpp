// Fences, post-start-complete-wait, and locks.
#include "mpi/collective/algorithms.hpp"
#include "mpi/one_sided/window.hpp"

namespace weft::mpi {
namespace {

using Action = Order::Action;
using LockAll = Window::LockAll;

void check_assertions(int given, int allowed) {
  if ((given & ~allowed) != 0)
    fail(MPI_ERR_ASSERT, "this call does not take the assertion %d", given & ~allowed);
}

Window::Lock* lock_on(const Window& window, int rank) {
  Window::Lock* lock = std::ranges::find(window.locks, rank, &Window::Lock::rank);
  return lock == window.locks.end() ? nullptr : lock;
}

/// Orders a lock to be taken or given back, and waits to hear that it was.
Task ask(const Window& window, int rank, Action action) {
  const Transfer answer(Operation::receive, window.envelope(rank, Channel::grant), nullptr, 0);
  co_await Transfer(Operation::send, window.envelope(rank, Channel::order), &action, sizeof action);
  co_await answer;
}

void lock(Window& window, Window::Lock wanted) {
  if (wanted.granted)
    wait_for(
        ask(window, wanted.rank, wanted.exclusive ? Action::lock_exclusive : Action::lock_shared));
  window.locks.push_back(wanted);
}

Task unlock(const Window& window, const Window::Lock& held) {
  return held.granted ? ask(window, held.rank, Action::unlock) : Task();
}

/// Lets others' orders in, for a program that only ever looks at its own memory.
void finish_passive(Window& window) {
  if (window.unanswered == 0) poll();
  window.flush();
}

void check_passive(const Window& window) {
  if (window.locks.empty() && window.lock_all == LockAll::no)
    fail(MPI_ERR_RMA_SYNC, "the window is not locked");
}

void check_not_locked(const Window& window) {
  if (!window.locks.empty() || window.lock_all != LockAll::no)
    fail(MPI_ERR_RMA_SYNC, "the window is still locked");
}

void check_not_started(const Window& window) {
  if (window.accessing)
    fail(MPI_ERR_RMA_SYNC, "MPI_Win_start has not been ended by MPI_Win_complete");
}

void check_exposed(const Window& window) {
  if (!window.exposed_to) fail(MPI_ERR_RMA_SYNC, "there was no MPI_Win_post");
}

void check_members(const Window& window, const Group& group) {
  for (int i = 0; i < group.size(); ++i) {
    if (window.comm->group->rank_of(group.node_of(i)) == MPI_UNDEFINED)
      fail(MPI_ERR_GROUP, "rank %d of the group has no part in the window", i);
  }
}

Envelope to_member(const Window& window, const Group& group, int index, Channel channel) {
  return window.envelope(window.comm->group->rank_of(group.node_of(index)), channel);
}

void signal_all(const Window& window, const Group& group, Channel channel) {
  for (int i = 0; i < group.size(); ++i) signal(to_member(window, group, i, channel));
}

Task hear_from_all(const Window& window, const Group& group, Channel channel) {
  for (int i = 0; i < group.size(); ++i)
    co_await Transfer(Operation::receive, to_member(window, group, i, channel), nullptr, 0);
}

void report(Window& window) { raise_if(std::exchange(window.error, MPI_SUCCESS)); }

}  // namespace

void Window::begin_access(int rank) {
  comm->check_peer(rank);
  if (lock_all == LockAll::unchecked || lock_on(*this, rank)) return;
  if (lock_all == LockAll::lazily) return lock(*this, {rank, false, true});
  if (accessing ? accessing->rank_of(comm->group->node_of(rank)) == MPI_UNDEFINED : !fenced) {
    fail(MPI_ERR_RMA_SYNC, "no fence, start or lock has opened access to rank %d", rank);
  }
  wait_for(posts);
}

void Window::flush() {
  wait_until([&] { return unanswered == 0; });
}

void Window::check_no_epoch() const {
  check_not_locked(*this);
  check_not_started(*this);
  if (exposed_to) fail(MPI_ERR_RMA_SYNC, "MPI_Win_post has not been ended by MPI_Win_wait");
}

namespace api {

void MPI_Win_fence(int assertions, Window& window) {
  check_assertions(assertions,
                   MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED);
  window.check_no_epoch();
  window.flush();
  wait_for(barrier(Team(*window.comm, Calling::blocking)));
  window.fenced = (assertions & MPI_MODE_NOSUCCEED) == 0;
  report(window);
}

void MPI_Win_post(Group& group, int assertions, Window& window) {
  check_assertions(assertions, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT);
  check_members(window, group);
  if (window.exposed_to) fail(MPI_ERR_RMA_SYNC, "the window is exposed already");
  window.exposed_to = group;
  if ((assertions & MPI_MODE_NOCHECK) == 0) signal_all(window, group, Channel::post);
  window.exposure = hear_from_all(window, group, Channel::complete);
}

void MPI_Win_start(Group& group, int assertions, Window& window) {
  check_assertions(assertions, MPI_MODE_NOCHECK);
  check_members(window, group);
  check_not_locked(window);
  check_not_started(window);
  window.accessing = group;
  if ((assertions & MPI_MODE_NOCHECK) == 0)
    window.posts = hear_from_all(window, group, Channel::post);
}

void MPI_Win_complete(Window& window) {
  if (!window.accessing) fail(MPI_ERR_RMA_SYNC, "there was no MPI_Win_start");
  wait_for(window.posts);
  window.flush();
  signal_all(window, *window.accessing, Channel::complete);
  window.accessing = {};
  report(window);
}

void MPI_Win_wait(Window& window) {
  check_exposed(window);
  wait_for(window.exposure);
  window.exposed_to = {};
}

void MPI_Win_test(Window& window, int& flag) {
  check_exposed(window);
  poll();
  flag = window.exposure.done();
  if (flag) window.exposed_to = {};
}

void MPI_Win_lock(int type, int rank, int assertions, Window& window) {
  if (type != MPI_LOCK_SHARED && type != MPI_LOCK_EXCLUSIVE)
    fail(MPI_ERR_LOCKTYPE, "%d is neither MPI_LOCK_SHARED nor MPI_LOCK_EXCLUSIVE", type);
  check_assertions(assertions, MPI_MODE_NOCHECK);
  if (rank == MPI_PROC_NULL) return;
  window.comm->check_peer(rank);
  check_not_started(window);
  if (window.lock_all != LockAll::no || lock_on(window, rank))
    fail(MPI_ERR_RMA_SYNC, "rank %d is locked already", rank);
  lock(window, {rank, type == MPI_LOCK_EXCLUSIVE, assertions == 0});
}

void MPI_Win_unlock(int rank, Window& window) {
  if (rank == MPI_PROC_NULL) return;
  window.comm->check_peer(rank);
  Window::Lock* held = lock_on(window, rank);
  if (!held || window.lock_all != LockAll::no)
    fail(MPI_ERR_RMA_SYNC, "MPI_Win_lock has not locked rank %d", rank);
  finish_passive(window);
  wait_for(unlock(window, *held));
  window.locks.erase(held);
  report(window);
}

void MPI_Win_lock_all(int assertions, Window& window) {
  check_assertions(assertions, MPI_MODE_NOCHECK);
  check_not_locked(window);
  check_not_started(window);
  window.lock_all = assertions == 0 ? LockAll::lazily : LockAll::unchecked;
  window.begin_access(window.comm->rank);  // We cannot see the program's own loads and stores.
}

void MPI_Win_unlock_all(Window& window) {
  if (window.lock_all == LockAll::no) fail(MPI_ERR_RMA_SYNC, "there was no MPI_Win_lock_all");
  finish_passive(window);
  Array<Task> tasks;
  for (const Window::Lock& held : window.locks) tasks.push_back(unlock(window, held));
  wait_for(join(tasks));
  window.locks.clear();
  window.lock_all = LockAll::no;
  report(window);
}

void MPI_Win_flush_all(Window& window) {
  check_passive(window);
  finish_passive(window);
  report(window);
}

void MPI_Win_flush(int rank, Window& window) {
  if (rank == MPI_PROC_NULL) return;
  window.comm->check_peer(rank);
  api::MPI_Win_flush_all(window);
}

void MPI_Win_sync(Window&) { poll(); }

}  // namespace api
}  // namespace weft::mpi

#include "entries/one_sided/epochs.inc"
