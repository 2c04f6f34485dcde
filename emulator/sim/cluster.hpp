// Processes, perhaps on several hosts, that share one run. All run the same command, and so make
// the same calls here in the same order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace weft::sim {

using Bytes = std::vector<std::byte>;

/// How the processes reach each other.
class Exchange {
 public:
  virtual ~Exchange() = default;

  virtual std::uint32_t rank() const = 0;
  virtual std::uint32_t size() const = 0;
  /// Sends `out[n]` to each other process n, and fills `in[n]` with what that sent.
  virtual void swap(const std::vector<Bytes>& out, std::vector<Bytes>& in) = 0;
};

class Cluster {
 public:
  /// With no exchange, this process is alone.
  explicit Cluster(std::unique_ptr<Exchange> exchange = nullptr);

  /// Process 0 has the user's terminal, and writes all output.
  bool is_first() const { return rank_ == 0; }
  std::uint32_t rank() const { return rank_; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(in_.size()); }

  /// As Exchange::swap, but throws the error of any process that has failed. It empties `out`. What
  /// it returns is good until the next call.
  const std::vector<Bytes>& swap(std::vector<Bytes>& out);

  /// Ends the run in all processes, whatever they are doing, if it has not ended yet.
  void fail(const std::string& error);
  /// The last call: waits for the others, and throws if one has failed.
  void finish();

 private:
  std::unique_ptr<Exchange> exchange_;
  std::uint32_t rank_;
  std::vector<Bytes> in_;
  bool ended_ = false;
};

}  // namespace weft::sim
