#include "allocation/experiment.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "allocation/job_queue.hpp"
#include "allocation/strategies/node_set.hpp"
#include "allocation/timeline.hpp"

namespace weft::allocation {
namespace {

using Batch = std::vector<JobQueue::Entry>;

void sort_largest_first(Batch& batch) {
  std::ranges::stable_sort(batch, std::greater(), &JobQueue::Entry::dimension);
}

std::optional<double> ratio(double part, double whole) {
  return whole == 0 ? std::nullopt : std::optional(part / whole);
}

struct Trial {
  Outcome outcome;
  Costs costs;
};

/// What a timed call that does nothing would take.
std::chrono::nanoseconds clock_overhead() {
  auto least = std::chrono::nanoseconds::max();
  for (int attempt = 0; attempt < 1000; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    least = std::min(least, std::chrono::steady_clock::now() - start);
  }
  return least;
}

/// Other work on the host can stall a call for milliseconds. So a short trial is repeated, and each
/// call counts at its quickest.
Outcome measure(const std::function<Trial()>& run_trial) {
  constexpr int most_trials = 3;
  const auto enough = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  Trial trial = run_trial();
  auto& [allocations, releases] = trial.costs;
  for (int done = 1; done < most_trials && std::chrono::steady_clock::now() < enough; ++done) {
    const Costs again = run_trial().costs;
    std::ranges::transform(allocations, again.allocations, allocations.begin(), std::ranges::min);
    std::ranges::transform(releases, again.releases, releases.begin(), std::ranges::min);
  }
  std::uint64_t total = 0;
  const auto worst_of = [&total, overhead = clock_overhead()](
                            const std::vector<std::chrono::nanoseconds>& times) {
    std::optional<double> worst;
    for (const std::chrono::nanoseconds time : times) {
      const auto net = static_cast<std::uint64_t>((std::max(time, overhead) - overhead).count());
      total += net;
      worst = std::max(worst.value_or(0), static_cast<double>(net));
    }
    return worst;
  };
  Speed& speed = trial.outcome.speed;
  speed.worst_allocation = worst_of(trial.costs.allocations);
  speed.worst_release = worst_of(trial.costs.releases);
  speed.mean_request =
      ratio(static_cast<double>(total), static_cast<double>(trial.outcome.requests));
  return std::move(trial.outcome);
}

/// Watches a shared cube. Counting its free subcubes costs far more than serving a request, so that
/// is done only at evenly spaced requests.
class Survey {
 public:
  Survey(const SharedCube& cube, const Policy& policy, std::size_t requests)
      : cube_(cube),
        policy_(policy),
        spacing_(requests / most_samples + 1),
        working_nodes_(cube.allocator().free_nodes()) {}

  void before_request(unsigned wanted) {
    if (requests_++ % spacing_ == 0) sample(wanted);
  }

  /// The jobs stay where they are for this long.
  void pass(double time) {
    time_ += time;
    node_time_ += time * (working_nodes_ - cube_.allocator().free_nodes());
  }

  double time() const { return time_; }

  Outcome outcome() const {
    Outcome outcome;
    outcome.strategy = policy_.strategy;
    outcome.requests = requests_;
    outcome.migrations = cube_.migrations();
    outcome.migrated_nodes = cube_.migrated_nodes();
    outcome.utilisation = ratio(node_time_, time_ * working_nodes_);
    outcome.fragmentation = ratio(shortfalls_, samples_);
    if (const auto missed = ratio(missed_shares_, samples_with_room_))
      outcome.recognised = 1 - *missed;
    return outcome;
  }

 private:
  static constexpr std::size_t most_samples = 100;

  void sample(unsigned wanted) {
    const Allocator& allocator = cube_.allocator();
    if (allocator.free_nodes() == 0) return;
    NodeSet free(allocator.dimension());
    for (const std::uint32_t node : policy_.settings.failed_nodes) free.erase({node, 0});
    for (const auto& [job, place] : cube_.places()) free.erase(place);

    unsigned largest = 0;
    while (free.find(largest + 1)) ++largest;
    shortfalls_ += 1 - static_cast<double>(1U << largest) / std::bit_floor(allocator.free_nodes());
    ++samples_;
    if (wanted > largest) return;
    ++samples_with_room_;
    if (const auto seen = allocator.recognised(wanted))
      missed_shares_ += 1 - static_cast<double>(*seen) / static_cast<double>(free.count(wanted));
  }

  const SharedCube& cube_;
  const Policy& policy_;
  std::size_t spacing_, requests_ = 0;
  std::uint32_t working_nodes_;
  double time_ = 0, node_time_ = 0;
  double samples_ = 0, shortfalls_ = 0, samples_with_room_ = 0, missed_shares_ = 0;
};

class QueueExperiment {
 public:
  QueueExperiment(const Load& load, const Policy& policy, std::uint32_t batch_size)
      : load_(load),
        batch_size_(batch_size),
        timeline_(load),
        queue_(policy),
        survey_(queue_.cube(), policy, load.requests.size()),
        arrivals_(load.requests.size()) {}

  Trial run() {
    for (bool begun = false; timeline_.has_events(); begun = true) {
      const double before = timeline_.now();
      const Timeline::Event event = timeline_.next();
      if (begun) survey_.pass(event.time - before);
      event.is_arrival ? arrive(event.request) : queue_.finish(event.request);
      if (batch_.size() == batch_size_ || !timeline_.expects_arrival()) submit_batch();
      if (!timeline_.has_events_now()) start_jobs();
    }
    Outcome outcome = survey_.outcome();
    outcome.refusals = queue_.refusals() + rejected_;
    outcome.rejected = rejected_;
    outcome.queue = {ratio(total_wait_, static_cast<double>(outcome.requests - rejected_)),
                     longest_wait_, survey_.time()};
    return {outcome, queue_.cube().costs()};
  }

 private:
  void arrive(JobId job) {
    const unsigned dimension = load_.requests[job].dimension;
    survey_.before_request(dimension);
    arrivals_[job] = timeline_.now();
    if (queue_.cube().can_ever_place(dimension)) return batch_.push_back({job, dimension});
    ++rejected_;
    timeline_.reject(job);
  }

  void submit_batch() {
    sort_largest_first(batch_);
    for (const JobQueue::Entry entry : batch_) queue_.submit(entry);
    batch_.clear();
  }

  void start_jobs() {
    while (const auto start = queue_.start_next()) {
      const double wait = timeline_.now() - arrivals_[start->job];
      total_wait_ += wait;
      longest_wait_ = std::max(longest_wait_.value_or(0), wait);
      timeline_.start(start->job);
    }
  }

  const Load& load_;
  std::uint32_t batch_size_;
  Timeline timeline_;
  JobQueue queue_;
  Survey survey_;
  Batch batch_;
  std::vector<double> arrivals_;
  double total_wait_ = 0;
  std::optional<double> longest_wait_;
  std::uint64_t rejected_ = 0;
};

Trial follow(const Script& script, const Policy& policy, std::uint32_t batch_size) {
  SharedCube cube(policy);
  Survey survey(cube, policy, script.names.size());
  std::vector<Grant> grants(script.names.size());
  Batch batch;
  const auto place_batch = [&] {
    sort_largest_first(batch);
    for (const auto& [job, dimension] : batch) {
      survey.before_request(dimension);
      grants[job] = cube.place(job, dimension);
      survey.pass(1);
    }
    batch.clear();
  };
  for (const Script::Step& step : script.steps) {
    if (step.dimension) batch.push_back({step.request, *step.dimension});
    if (!step.dimension || batch.size() == batch_size) place_batch();
    if (!step.dimension) {
      cube.release(step.request);
      survey.pass(1);
    }
  }
  place_batch();

  Outcome outcome = survey.outcome();
  outcome.refusals = static_cast<std::uint64_t>(std::ranges::count(grants, Grant()));
  outcome.grants = std::move(grants);
  return {std::move(outcome), cube.costs()};
}

}  // namespace

Outcome run_load(const Load& load, const Policy& policy, std::uint32_t batch) {
  return measure([&] { return QueueExperiment(load, policy, batch).run(); });
}

Outcome run_script(const Script& script, const Policy& policy, std::uint32_t batch) {
  return measure([&] { return follow(script, policy, batch); });
}

}  // namespace weft::allocation
