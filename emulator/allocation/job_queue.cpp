#include "allocation/job_queue.hpp"

namespace weft::allocation {

void JobQueue::finish(JobId job) {
  cube_.release(job);
  blocked_ = false;
}

std::optional<JobQueue::Start> JobQueue::start_next() {
  if (waiting_.empty() || blocked_) return std::nullopt;
  const Entry first = waiting_.front();
  if (const Grant place = cube_.place(first.job, first.dimension)) {
    waiting_.pop_front();
    return Start{first.job, *place};
  }
  blocked_ = true;
  if (std::exchange(last_refused_, first.job) != first.job) ++refusals_;
  return std::nullopt;
}

}  // namespace weft::allocation
