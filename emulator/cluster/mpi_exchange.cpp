// Joins weft's processes through the host's MPI.
#include <mpi.h>

#include <thread>

#include "sim/cluster.hpp"

namespace weft::cluster {
namespace {

/// MPI's own waits spin, which is ruinous when processes outnumber cores.
template <class Test>
void await(Test test) {
  constexpr int patience = 20;
  for (int attempts = 0, done = 0; test(&done), done == 0; ++attempts) {
    if (attempts >= patience) std::this_thread::yield();
  }
}

class MpiExchange final : public sim::Exchange {
 public:
  MpiExchange() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  ~MpiExchange() override { MPI_Finalize(); }

  std::uint32_t rank() const override { return static_cast<std::uint32_t>(rank_); }
  std::uint32_t size() const override { return static_cast<std::uint32_t>(size_); }

  void swap(const std::vector<sim::Bytes>& out, std::vector<sim::Bytes>& in) override {
    requests_.clear();
    for (int step = 1; step < size_; ++step) {
      const int to = (rank_ + step) % size_;
      const sim::Bytes& message = out[static_cast<std::size_t>(to)];
      MPI_Isend(message.data(), static_cast<int>(message.size()), MPI_BYTE, to, 0, MPI_COMM_WORLD,
                &requests_.emplace_back());
    }
    for (int step = 1; step < size_; ++step) {
      const int from = (rank_ + size_ - step) % size_;
      MPI_Message handle{};
      MPI_Status status;
      await([&](int* found) { MPI_Improbe(from, 0, MPI_COMM_WORLD, found, &handle, &status); });
      int bytes = 0;
      MPI_Get_count(&status, MPI_BYTE, &bytes);
      sim::Bytes& message = in[static_cast<std::size_t>(from)];
      message.resize(static_cast<std::size_t>(bytes));
      MPI_Imrecv(message.data(), bytes, MPI_BYTE, &handle, &requests_.emplace_back());
    }
    for (MPI_Request& request : requests_)
      await([&](int* done) { MPI_Test(&request, done, MPI_STATUS_IGNORE); });
  }

 private:
  int rank_ = 0, size_ = 1;
  std::vector<MPI_Request> requests_;
};

}  // namespace
}  // namespace weft::cluster

extern "C" weft::sim::Exchange* weft_open_exchange() { return new weft::cluster::MpiExchange; }
