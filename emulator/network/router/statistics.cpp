#include "network/router/statistics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace weft::network {
namespace {

constexpr unsigned precision_bits = 10;

std::size_t bin_of(std::uint64_t value) {
  const auto dropped = std::bit_width(value >> (precision_bits + 1));
  return (std::size_t{dropped} << precision_bits) + (value >> dropped);
}

std::uint64_t least_of(std::size_t bin) {
  const std::size_t dropped = std::max<std::size_t>(bin >> precision_bits, 1) - 1;
  return (bin - (dropped << precision_bits)) << dropped;
}

}  // namespace

void Histogram::add(std::uint64_t value, std::uint64_t times) {
  const std::size_t bin = bin_of(value);
  if (bin >= counts_.size()) counts_.resize(bin + 1);
  counts_[bin] += times;
  count_ += times;
  sum_ += value * times;
  most_ = std::max(most_, value);
}

void Histogram::merge(const Histogram& other) {
  counts_.resize(std::max(counts_.size(), other.counts_.size()));
  for (std::size_t bin = 0; bin < other.counts_.size(); ++bin) counts_[bin] += other.counts_[bin];
  count_ += other.count_;
  sum_ += other.sum_;
  most_ = std::max(most_, other.most_);
}

double Histogram::mean() const {
  return count_ == 0 ? 0 : static_cast<double>(sum_) / static_cast<double>(count_);
}

std::uint64_t Histogram::percentile(double percent) const {
  const auto rank =
      static_cast<std::uint64_t>(std::ceil(percent * static_cast<double>(count_) / 100));
  std::uint64_t seen = 0;
  for (const Bin& bin : bins()) {
    seen += bin.count;
    if (seen >= rank) return bin.least;
  }
  return most_;
}

std::vector<Histogram::Bin> Histogram::bins() const {
  std::vector<Bin> bins;
  for (std::size_t bin = 0; bin < counts_.size(); ++bin) {
    if (counts_[bin] != 0) bins.push_back({least_of(bin), counts_[bin]});
  }
  return bins;
}

void Statistics::add_rail(const Statistics& other) {
  packets += other.packets;
  packets_by_flit += other.packets_by_flit;
  flits += other.flits;
  hops += other.hops;
  discards += other.discards;
  deflections += other.deflections;
  lost += other.lost;
  cut_off += other.cut_off;
  corrupted += other.corrupted;
  if (other.first_drop) note(*other.first_drop);
}

void Statistics::merge(const Statistics& other) {
  add_rail(other);
  latency.merge(other.latency);
  const auto middle = channels.insert(channels.end(), other.channels.begin(), other.channels.end());
  std::inplace_merge(channels.begin(), middle, channels.end());
  std::vector<ChannelCount> sums;
  for (const ChannelCount& count : channels) {
    if (sums.empty() || sums.back().router != count.router || sums.back().port != count.port) {
      sums.push_back(count);
    } else {
      sums.back().flits += count.flits;
    }
  }
  channels = std::move(sums);
}

}  // namespace weft::network
