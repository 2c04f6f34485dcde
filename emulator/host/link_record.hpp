// A record of what came over a host link, as text: a heading, then a line for each message.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "host/link_frames.hpp"
#include "sim/time.hpp"

namespace weft::host {

struct LinkRecord {
  struct Arrival {
    sim::Time time;
    LinkMessage message;
  };

  std::string place;  ///< NODE.LINK
  std::vector<Arrival> arrivals;
};

std::string record_heading(std::string_view place);
std::string record_line(sim::Time time, const LinkMessage& message);

/// Throws an InputError.
LinkRecord read_link_record(const std::filesystem::path& path);

}  // namespace weft::host
