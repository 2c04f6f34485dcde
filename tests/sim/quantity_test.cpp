#include "sim/quantity.hpp"

#include "sim/parameters.hpp"
#include "sim/random.hpp"
#include "support/catch.hpp"

using namespace weft::sim;

TEST_CASE("quantities ignore letter case and spacing") {
  CHECK(parse_quantity("20mhz", Unit::hertz) == 20'000'000);
  CHECK(parse_quantity(" 33.3 M Hz ", Unit::hertz) == 33'300'000);
  CHECK(parse_quantity("64 MiB", Unit::bytes) == 64 << 20);
  CHECK(parse_quantity("20 Mbit/s", Unit::bytes_per_second) == 2'500'000);
  CHECK(parse_quantity("1.5e3 \u00b5s", Unit::picoseconds) == 1'500'000'000);
  CHECK(parse_quantity("18446744073709551615", Unit::count) == UINT64_MAX);
  CHECK(parse_fraction("2 %") == 0.02);
}

TEST_CASE("a bad quantity is refused with its cause") {
  CHECK_THROWS_WITH(parse_quantity("20", Unit::hertz), has_text("needs a unit"));
  CHECK_THROWS_WITH(parse_quantity("20 MiB", Unit::hertz), has_text("wrong unit"));
  CHECK_THROWS_WITH(parse_quantity("1,000", Unit::count), has_text("ambiguous"));
  CHECK_THROWS_WITH(parse_quantity("-1", Unit::count), has_text("negative"));
  CHECK_THROWS_WITH(parse_quantity("1.5", Unit::count), has_text("whole number"));
  CHECK_THROWS_WITH(parse_quantity("1e30 GiB", Unit::bytes), has_text("too large"));
  CHECK_THROWS_WITH(parse_quantity("nan", Unit::count), has_text("not a number"));
}

TEST_CASE("a written quantity reads back exactly") {
  Random random(1, "test");
  for (int round = 0; round < 500; ++round) {
    const auto unit = static_cast<Unit>(random.below(6));
    const std::uint64_t value = random.below(5'000) << random.below(50);
    REQUIRE(parse_quantity(format_quantity(value, unit), unit) == value);
  }
}

TEST_CASE("a wrong key or value gets the nearest valid one") {
  std::uint32_t flits = 8;
  std::string design = "user-level";
  Parameters parameters;
  parameters.quantity("network.buffer_flits", flits, Unit::count, {1, 64}, "");
  parameters.choice("node.interface", design, {"blind-dma", "user-level"}, "");

  parameters.find("Node.Interface").parse("Blind DMA");
  CHECK(design == "blind-dma");
  CHECK_THROWS_WITH(parameters.find("network.bufer_flits"), has_text("'network.buffer_flits'?"));
  CHECK_THROWS_WITH(parameters.find("network.interface"), has_text("'node.interface'?"));
  CHECK_THROWS_WITH(parameters.find("node.interface").parse("dma"), has_text("'blind-dma'?"));
  CHECK_THROWS_WITH(parameters.find("network.buffer_flits").parse("65"), has_text("value is 64"));
}
