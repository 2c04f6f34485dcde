#include "sim/host_load.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <thread>
#include <utility>

namespace weft::sim {
namespace {

using namespace std::chrono_literals;

/// With those that this process may not use.
std::uint32_t host_cores() { return static_cast<std::uint32_t>(sysconf(_SC_NPROCESSORS_ONLN)); }

/// On the whole host at this moment, besides the caller.
std::uint32_t other_running_threads() {
  double average = 0;
  std::uint32_t running = 0;
  std::ifstream("/proc/loadavg") >> average >> average >> average >> running;
  return std::max(running, 1U) - 1;
}

LoadMonitor::Duration process_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

std::uint32_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0
             ? static_cast<std::uint32_t>(CPU_COUNT(&cores))
             : 1;
}

std::uint32_t free_cores() {
  // The least of a few samples leaves out what runs only for a moment.
  std::uint32_t busy = other_running_threads();
  for (int sample = 0; sample < 4 && busy != 0; ++sample) {
    std::this_thread::sleep_for(200us);
    busy = std::min(busy, other_running_threads());
  }
  const std::uint32_t all = std::max(host_cores(), busy + 1);
  return std::min(all - busy, usable_cores());
}

// Each thread translates code for itself, which a short run does not repay.
LoadMonitor::LoadMonitor(std::uint32_t partitions)
    : partitions_(partitions), rests_until_(std::chrono::steady_clock::now() + 30ms) {}

bool LoadMonitor::finds_idle_core() const {
  const std::uint32_t running = other_running_threads() + 1;
  const std::uint32_t foreign = running - std::min(running, partitions_);
  return foreign + std::max(partitions_, 2U) <= host_cores();
}

bool LoadMonitor::has_spare_cores() {
  // The kernel counts other threads' time in ticks of up to 4 ms, so a smaller loss may be none.
  constexpr Duration between_reviews = 5ms, longest_review = 100ms, tolerated_loss = 5ms,
                     most_lead = 30ms, longest_rest = 500ms;
  constexpr int rest_per_loss = 40;
  const std::unique_lock held(mutex_, std::try_to_lock);
  if (!held) return false;
  const auto now = std::chrono::steady_clock::now();
  if (now < rests_until_) return false;
  if (is_resting_ && !finds_idle_core()) {
    rests_until_ = now + between_reviews;
    return false;
  }
  const Duration elapsed = now - reviewed_at_;
  if (elapsed < between_reviews) return true;

  const Duration worked = process_cpu_time() - Duration(spun_.load(std::memory_order_relaxed));
  if (!std::exchange(is_resting_, false) && elapsed < longest_review)
    lead_ = std::min(lead_ + worked - worked_ - elapsed, most_lead);
  reviewed_at_ = now;
  worked_ = worked;
  if (lead_ > -tolerated_loss) return true;
  rests_until_ = now + std::min(-lead_ * rest_per_loss, longest_rest);
  lead_ = {};
  is_resting_ = true;
  return false;
}

}  // namespace weft::sim
