#include "sim/simulation.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <thread>
#include <utility>

#include "sim/barrier.hpp"

namespace weft::sim {

/// The threads, and what they tell each other between windows.
class Simulation::Team {
 public:
  struct alignas(64) Report {
    Time next_time = never;  ///< Of the partition's own events and the mail that it sent.
    Time stop_time = never;
    bool failed = false;
    std::vector<Partition::Outbox> mail;
  };

  struct Member {
    Member(PartitionId id, std::uint32_t count) : partition(id, count) {
      for (Report& report : reports) report.mail.resize(count);
    }
    Partition partition;
    /// Windows use the two in turn, so one is written while slower threads still read the other,
    /// and a window needs only one barrier.
    std::array<Report, 2> reports;
    std::exception_ptr failure;
  };

  explicit Team(std::uint32_t count) : barrier(count) {
    for (PartitionId id = 0; id < count; ++id)
      members.push_back(std::make_unique<Member>(id, count));
    for (PartitionId id = 1; id < count; ++id) {
      threads_.emplace_back([this, id] {
        while (take_part(*members[id])) {
        }
      });
    }
  }

  ~Team() {
    work_ = nullptr;
    barrier.arrive_and_wait();
  }

  void run(const std::function<void(Partition&)>& work) {
    work_ = &work;
    take_part(*members.front());
    std::exception_ptr first;
    for (const auto& member : members) {
      const std::exception_ptr failure = std::exchange(member->failure, nullptr);
      if (!first) first = failure;
    }
    if (first) std::rethrow_exception(first);
  }

  Barrier barrier;
  std::vector<std::unique_ptr<Member>> members;

 private:
  bool take_part(Member& member) {
    barrier.arrive_and_wait();
    if (work_ == nullptr) return false;
    try {
      (*work_)(member.partition);
    } catch (...) {
      member.failure = std::current_exception();
    }
    barrier.arrive_and_wait();
    return true;
  }

  const std::function<void(Partition&)>* work_ = nullptr;
  std::vector<std::jthread> threads_;
};

Simulation::Simulation(std::uint32_t partitions) : team_(std::make_unique<Team>(partitions)) {}

Simulation::~Simulation() = default;

std::uint32_t Simulation::partitions() const {
  return static_cast<std::uint32_t>(team_->members.size());
}

void Simulation::for_each_partition(const std::function<void(Partition&)>& work) {
  team_->run(work);
}

Time Simulation::next_time() const {
  Time next = never;
  for (const auto& member : team_->members)
    next = std::min(next, member->partition.queue_.next_time());
  return next;
}

Simulation::End Simulation::run(Time lookahead, Time until) {
  const Time reach = partitions() == 1 ? never : lookahead;
  for_each_partition([&](Partition& partition) { run_partition(partition, reach, until); });
  const Time next = next_time(), stop = team_->members.front()->partition.stop_time_;
  if (stop != never && next >= stop) return End::stopped;
  return next == never ? End::idle : End::paused;
}

void Simulation::run_partition(Partition& partition, Time lookahead, Time until) {
  Team::Member& self = *team_->members[partition.id()];
  for (std::size_t turn = 0;; turn ^= 1) {
    Team::Report& mine = self.reports[turn];
    mine.next_time =
        std::min(partition.queue_.next_time(), std::exchange(partition.earliest_mail_, never));
    mine.stop_time = partition.stop_time_;
    mine.failed = self.failure != nullptr;
    std::swap(mine.mail, partition.outboxes_);
    for (Partition::Outbox& outbox : partition.outboxes_) outbox.clear();
    team_->barrier.arrive_and_wait();

    Time start = never;
    bool failed = false;
    for (const auto& member : team_->members) {
      const Team::Report& report = member->reports[turn];
      start = std::min(start, report.next_time);
      partition.stop_at(report.stop_time);
      partition.accept(report.mail[partition.id()]);
      failed |= report.failed;
    }
    const Time end = std::min(until, partition.stop_time_);
    if (failed || start >= end) return;
    try {
      partition.run_window(start + std::min(lookahead, end - start));
    } catch (...) {
      self.failure = std::current_exception();  // The others must still be met at the barrier.
    }
  }
}

}  // namespace weft::sim
