#include "sim/cluster.hpp"

#include <span>
#include <utility>

#include "sim/bytes.hpp"
#include "sim/error.hpp"

namespace weft::sim {
namespace {

// The last byte of each message says whether the rest is data or an error.
constexpr std::byte data_mark{0}, error_mark{1};

}  // namespace

Cluster::Cluster(std::unique_ptr<Exchange> exchange)
    : exchange_(std::move(exchange)),
      rank_(exchange_ ? exchange_->rank() : 0),
      in_(exchange_ ? exchange_->size() : 1) {}

const std::vector<Bytes>& Cluster::swap(std::vector<Bytes>& out) {
  for (Bytes& message : out) message.push_back(data_mark);
  if (exchange_) exchange_->swap(out, in_);
  std::swap(in_[rank_], out[rank_]);
  for (Bytes& message : out) message.clear();
  for (Bytes& message : in_) {
    ended_ = message.back() == error_mark;
    message.pop_back();
    if (ended_) throw InputError({reinterpret_cast<const char*>(message.data()), message.size()});
  }
  return in_;
}

void Cluster::fail(const std::string& error) {
  if (!exchange_ || std::exchange(ended_, true)) return;
  const std::string text = "process " + std::to_string(rank_) + ": " + error;
  Bytes message;
  append(message, std::as_bytes(std::span(text)));
  message.push_back(error_mark);
  exchange_->swap(std::vector(size(), message), in_);
}

void Cluster::finish() {
  std::vector<Bytes> nothing(size());
  swap(nothing);
  ended_ = true;
}

}  // namespace weft::sim
