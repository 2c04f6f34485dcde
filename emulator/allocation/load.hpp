// Requests for subcubes, over time. It builds for a node too.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace weft::allocation {

/// Times are in seconds.
struct Request {
  double arrival;  ///< From the start or, if there are clients, from when its client became idle.
  double holding;
  unsigned dimension;
};

struct Load {
  std::vector<Request> requests;  ///< With no clients, in order of arrival.
  /// Each has one request at a time, and takes the next of the list when that has finished.
  std::uint32_t clients = 0;
  std::optional<double> duration = std::nullopt;  ///< No request arrives after this.
};

/// The generator of De Rose and Navaux, whose paper names its parameters but not its distributions.
struct Generator {
  enum class Sizes { binomial, uniform };

  std::uint32_t requests = 2000;
  std::uint32_t clients = 32;
  Sizes sizes = Sizes::binomial;  ///< Of the dimensions.
  /// In nodes, for binomial sizes. By default, a sixteenth of the machine.
  std::optional<std::uint32_t> mean_size;
  double mean_holding = 100, mean_pause = 10;
  std::optional<double> duration;
  std::uint64_t seed = 1;

  Load generate(unsigned dimension) const;
};

}  // namespace weft::allocation
