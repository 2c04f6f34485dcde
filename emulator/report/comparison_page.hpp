#pragma once

#include <string>
#include <vector>

#include "machine/study.hpp"
#include "report/page.hpp"

namespace weft::report {

Page comparison_page(const std::vector<machine::Case>& cases, std::string title);

}  // namespace weft::report
