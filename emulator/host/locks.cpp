#include "host/locks.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "host/call_error.hpp"

namespace weft::host {

const Lock* Locks::find_obstacle(const Lock& wanted) const {
  if (wanted.type == Lock::Type::none) return nullptr;
  const auto found = std::ranges::find_if(held_, [&](const Lock& held) {
    return held.family == wanted.family && held.owner != wanted.owner &&
           held.first <= wanted.last && wanted.first <= held.last &&
           (held.type == Lock::Type::exclusive || wanted.type == Lock::Type::exclusive);
  });
  return found == held_.end() ? nullptr : &*found;
}

void Locks::set(const Lock& lock) {
  replace(lock);
  serve_waiters();
}

void Locks::release_all(const void* owner) {
  if (std::erase_if(held_, [&](const Lock& held) { return held.owner == owner; }) != 0)
    serve_waiters();
}

// An owner's locks never overlap, and those of one type never touch.
void Locks::replace(const Lock& lock) {
  Lock joined = lock;
  std::vector<Lock> kept;
  for (const Lock& held : held_) {
    if (held.owner != lock.owner || held.family != lock.family || held.first - 1 > lock.last ||
        lock.first - 1 > held.last) {
      kept.push_back(held);
    } else if (held.type == lock.type) {
      joined.first = std::min(joined.first, held.first);
      joined.last = std::max(joined.last, held.last);
    } else {
      if (held.first < lock.first) kept.emplace_back(held).last = lock.first - 1;
      if (held.last > lock.last) kept.emplace_back(held).first = lock.last + 1;
    }
  }
  if (lock.type != Lock::Type::none) kept.push_back(joined);
  held_ = std::move(kept);
}

void Locks::serve_waiters() {
  for (auto waiter = waiters_.begin(); waiter != waiters_.end();) {
    if (find_obstacle(waiter->wanted) != nullptr) {
      ++waiter;
      continue;
    }
    replace(waiter->wanted);
    dismiss(waiter, 0);
    waiter = waiters_.begin();  // The new lock may have replaced a stronger one.
  }
}

void Locks::wait(const Lock& wanted, std::function<void(std::int64_t)> answer) {
  std::set<const Locker*> seen;
  for (const Lock* obstacle = find_obstacle(wanted);
       wanted.belongs_to_process() && obstacle->belongs_to_process();
       obstacle = &obstacle->locker->waits_in->obstacle_of(*obstacle->locker)) {
    if (obstacle->locker == wanted.locker) throw CallError{EDEADLK};
    if (obstacle->locker->waits_in == nullptr || !seen.insert(obstacle->locker).second) break;
  }
  wanted.locker->waits_in = this;
  waiters_.push_back({wanted, std::move(answer)});
}

void Locks::interrupt(const Locker& locker) { dismiss(find_waiter(locker), -EINTR); }

const Lock& Locks::obstacle_of(const Locker& locker) const {
  return *find_obstacle(find_waiter(locker)->wanted);
}

Locks::Waiters::const_iterator Locks::find_waiter(const Locker& locker) const {
  return std::ranges::find(waiters_, &locker,
                           [](const Waiter& waiter) { return waiter.wanted.locker; });
}

void Locks::dismiss(Waiters::const_iterator waiter, std::int64_t result) {
  waiter->wanted.locker->waits_in = nullptr;
  waiter->answer(result);
  waiters_.erase(waiter);
}

}  // namespace weft::host
