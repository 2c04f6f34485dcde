// The collectives against closed formulas, on any number of ranks. The counts come as arguments,
// since they choose the algorithms.
#include <numeric>
#include <vector>

#include "report.h"

namespace {

using Longs = std::vector<long>;
constexpr MPI_Datatype type = MPI_LONG;

long value(long from, long to, long index) { return from * 1000003 + to * 1009 + index; }

/// What `from` has for `to`.
Longs part(int from, int to, int count) {
  Longs values(count);
  for (int i = 0; i < count; ++i) values[i] = value(from, to, i);
  return values;
}

Longs joined(int ranks, auto part_of) {
  Longs all;
  for (int r = 0; r < ranks; ++r) {
    for (const long number : part_of(r)) all.push_back(number);
  }
  return all;
}

Longs sum(int ranks, int count) {
  Longs sums(count);
  for (long i = 0; i < count; ++i) sums[i] = 1000003L * ranks * (ranks - 1) / 2 + ranks * i;
  return sums;
}

/// Composes the functions x -> a x + b, which does not commute.
struct Affine {
  unsigned a, b;
  Affine then(Affine next) const { return {a * next.a, b * next.a + next.b}; }
  bool operator==(const Affine&) const = default;
};
void compose(void* in, void* in_out, int* count, MPI_Datatype*) {
  auto* result = static_cast<Affine*>(in_out);
  for (int i = 0; i < *count; ++i) result[i] = static_cast<Affine*>(in)[i].then(result[i]);
}

class Trial {
 public:
  Trial(MPI_Comm comm, int count, bool blocking) : comm_(comm), count_(count), blocking_(blocking) {
    MPI_Comm_rank(comm, &me_);
    MPI_Comm_size(comm, &ranks_);
    root_ = ranks_ * 2 / 3;
    for (int r = 0; r < ranks_; ++r) counts_.push_back(r % 3 * count);
    places_.resize(ranks_);
    std::exclusive_scan(counts_.begin(), counts_.end(), places_.begin(), 0);
  }

  void rooted() {
    Longs data = part(me_, 0, count_), result(count_), all(ranks_ * count_);
    run(MPI_Reduce, MPI_Ireduce, data.data(), result.data(), count_, type, MPI_SUM, root_);
    CHECK(me_ != root_ || result == sum(ranks_, count_));
    run(MPI_Gather, MPI_Igather, data.data(), count_, type, all.data(), count_, type, root_);
    CHECK(me_ != root_ || all == joined(ranks_, [&](int r) { return part(r, 0, count_); }));
    run(MPI_Scatter, MPI_Iscatter, all.data(), count_, type, result.data(), count_, type, root_);
    CHECK(result == data);
    run(MPI_Bcast, MPI_Ibcast, data.data(), count_, type, root_);
    CHECK(data == part(root_, 0, count_));
    run(MPI_Barrier, MPI_Ibarrier);
  }

  void varying() {
    const int own = counts_[me_];
    const Longs data = part(me_, 0, own),
                expected = joined(ranks_, [&](int r) { return part(r, 0, counts_[r]); });
    Longs all(expected.size()), result(own);
    run(MPI_Gatherv, MPI_Igatherv, data.data(), own, type, all.data(), counts_.data(),
        places_.data(), type, root_);
    CHECK(me_ != root_ || all == expected);
    run(MPI_Scatterv, MPI_Iscatterv, all.data(), counts_.data(), places_.data(), type,
        result.data(), own, type, root_);
    CHECK(result == data);
    run(MPI_Allgatherv, MPI_Iallgatherv, data.data(), own, type, all.data(), counts_.data(),
        places_.data(), type);
    CHECK(all == expected);
    run(MPI_Reduce_scatter, MPI_Ireduce_scatter, expected.data(), result.data(), counts_.data(),
        type, MPI_MAX);
    CHECK(result == data);
  }

  void everyone() {
    const Longs data = part(me_, 0, count_);
    Longs result(count_), all(ranks_ * count_);
    run(MPI_Allreduce, MPI_Iallreduce, data.data(), result.data(), count_, type, MPI_SUM);
    CHECK(result == sum(ranks_, count_));
    run(MPI_Scan, MPI_Iscan, data.data(), result.data(), count_, type, MPI_SUM);
    CHECK(result == sum(me_ + 1, count_));
    run(MPI_Exscan, MPI_Iexscan, data.data(), result.data(), count_, type, MPI_SUM);
    CHECK(me_ == 0 || result == sum(me_, count_));
    run(MPI_Allgather, MPI_Iallgather, data.data(), count_, type, all.data(), count_, type);
    CHECK(all == joined(ranks_, [&](int r) { return part(r, 0, count_); }));
    all = joined(ranks_, [&](int r) { return part(me_, r, count_); });
    run(MPI_Alltoall, MPI_Ialltoall, MPI_IN_PLACE, 0, type, all.data(), count_, type);
    CHECK(all == joined(ranks_, [&](int r) { return part(r, me_, count_); }));
  }

  void order() {
    MPI_Op op;
    MPI_Op_create(compose, false, &op);
    const auto of = [](unsigned r) { return Affine{2 * r + 3, r}; };
    Affine expected{1, 0};
    for (int r = 0; r < ranks_; ++r) expected = expected.then(of(r));
    std::vector<Affine> data(count_, of(me_)), result(count_);
    run(MPI_Reduce, MPI_Ireduce, data.data(), result.data(), count_, MPI_2INT, op, root_);
    CHECK(me_ != root_ || result == std::vector(count_, expected));
    run(MPI_Allreduce, MPI_Iallreduce, MPI_IN_PLACE, data.data(), count_, MPI_2INT, op);
    CHECK(data == std::vector(count_, expected));
    MPI_Op_free(&op);

    // Rounding depends on the order, yet all ranks must agree.
    std::vector<double> reals(count_, 1.0 / (3 + me_));
    run(MPI_Allreduce, MPI_Iallreduce, MPI_IN_PLACE, reals.data(), count_, MPI_DOUBLE, MPI_SUM);
    std::vector<double> roots = reals;
    run(MPI_Bcast, MPI_Ibcast, roots.data(), count_, MPI_DOUBLE, root_);
    CHECK(roots == reals);
  }

 private:
  void run(auto blocking, auto nonblocking, auto... arguments) {
    MPI_Request request = MPI_REQUEST_NULL;
    blocking_ ? blocking(arguments..., comm_) : nonblocking(arguments..., comm_, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }

  MPI_Comm comm_;
  int count_;
  bool blocking_;
  int me_, ranks_, root_;
  std::vector<int> counts_, places_;
};

void across(MPI_Comm half) {
  MPI_Comm inter;
  int me, theirs;
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank % 2 == 0 ? (size - 2) | 1 : (size - 1) & ~1, 5,
                       &inter);
  MPI_Comm_rank(inter, &me);
  MPI_Comm_remote_size(inter, &theirs);
  long own = rank, result;
  MPI_Allreduce(&own, &result, 1, type, MPI_SUM, inter);
  report("sum of the other side", result);
  Longs all(theirs);
  MPI_Allgather(&own, 1, type, all.data(), 1, type, inter);
  CHECK(std::accumulate(all.begin(), all.end(), 0L) == result);
  MPI_Bcast(&own, 1, type, rank % 2 == 1 ? 0 : me == 0 ? MPI_ROOT : MPI_PROC_NULL, inter);
  report("broadcast to the odd side", own);
  MPI_Barrier(inter);
  MPI_Comm_free(&inter);
}

}  // namespace

int main(int argc, char** argv) {
  start(&argc, &argv);
  MPI_Comm half;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
  for (int i = 1; i < argc; ++i) {
    for (Trial trial :
         {Trial(MPI_COMM_WORLD, atoi(argv[i]), true), Trial(half, atoi(argv[i]), false)}) {
      trial.rooted();
      trial.varying();
      trial.everyone();
      trial.order();
    }
  }
  across(half);
  return MPI_Finalize();
}
