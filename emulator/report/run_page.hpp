#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "machine/machine.hpp"
#include "report/page.hpp"
#include "report/recording.hpp"

namespace weft::report {

/// The page of one run.
class RunPage {
 public:
  /// Observes `machine`, which has not yet run, and must outlive this.
  RunPage(machine::Machine& machine, std::string title);

  /// What the program writes. The page keeps its beginning and its end.
  void add_output(std::string_view text);

  Page page(const machine::Result& result) const;

 private:
  std::string output() const;

  const machine::Machine& machine_;
  std::string title_;
  std::deque<Recording> recordings_;  ///< One a partition.
  std::string output_head_, output_tail_;
  std::uint64_t output_bytes_ = 0;
};

/// The program's name, without its folder, and its arguments.
std::string page_title(const machine::Workload& workload);

}  // namespace weft::report
