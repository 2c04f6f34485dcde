#include "allocation/workload_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <unordered_map>

#include "allocation/lines.hpp"
#include "allocation/subcube.hpp"
#include "sim/error.hpp"

namespace weft::allocation {
namespace {

constexpr std::size_t fields = 18;
constexpr double unknown = -1, largest_value = 1e15;

struct Record {
  double job, submit_time, run_time, processors;
  bool is_part;  ///< One spell of a job that was swapped out. Another record has the whole.
};

double parse_field(Words words, std::size_t index) {
  const std::string_view word = words[index];
  double value = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  if (error != std::errc{} || end != word.end() || !(std::abs(value) <= largest_value)) {
    throw sim::InputError(fmt::format("field {} is '{}', which is not a number up to {:g}",
                                      index + 1, excerpt(word), largest_value));
  }
  return value;
}

Record parse_record(Words words) {
  if (words.size() != fields) {
    throw sim::InputError(
        fmt::format("a record has {} fields, set apart by spaces, but this line has {}; a comment "
                    "starts with ';'",
                    fields, words.size()));
  }
  std::array<double, fields + 1> field{};  // Numbered from 1, as the format's are.
  for (std::size_t index = 0; index < fields; ++index) field[index + 1] = parse_field(words, index);
  const std::size_t size_field = field[5] == unknown || field[5] == 0 ? 8 : 5;
  for (const std::size_t used : {std::size_t{2}, std::size_t{4}, size_field}) {
    if (field[used] < 0 && field[used] != unknown)
      throw sim::InputError(
          fmt::format("field {} is {}; only -1, for unknown, may be negative", used, field[used]));
  }
  if (field[size_field] != std::floor(field[size_field]))
    throw sim::InputError(fmt::format("{} is not a whole number of processors", field[size_field]));
  return {field[1], field[2], field[4], field[size_field], field[11] >= 2 && field[11] <= 4};
}

}  // namespace

WorkloadLog read_workload_log(const std::filesystem::path& path, unsigned dimension) {
  WorkloadLog log;
  std::unordered_map<double, std::size_t> lines;
  read_lines(path, "workload log", ";#", [&](std::size_t line, Words words) {
    const Record record = parse_record(words);
    if (record.is_part || record.submit_time < 0 || record.run_time < 0 || record.processors < 1) {
      ++log.skipped;
      return;
    }
    if (const auto [first, is_new] = lines.emplace(record.job, line);
        !is_new && record.job != unknown)
      throw sim::InputError(
          fmt::format("job {} is repeated: line {} has it", record.job, first->second));
    const unsigned wanted = dimension_for(static_cast<std::uint64_t>(record.processors));
    if (wanted > dimension) {
      throw sim::InputError(
          fmt::format("job {} has {} processors, so it is larger than the machine's {}; it needs "
                      "--dimension {}",
                      record.job, record.processors, 1U << dimension, wanted));
    }
    log.load.requests.push_back({record.submit_time, record.run_time, wanted});
  });
  if (log.load.requests.empty()) {
    throw sim::InputError(fmt::format(
        "the workload log {} has no job with a submit time, a run time and a size", path.string()));
  }
  std::ranges::stable_sort(log.load.requests, {}, &Request::arrival);
  return log;
}

}  // namespace weft::allocation
