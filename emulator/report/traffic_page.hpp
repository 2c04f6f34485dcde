#pragma once

#include "report/page.hpp"
#include "report/traffic_report.hpp"

namespace weft::report {

Page traffic_page(const TrafficResult& result);

}  // namespace weft::report
