// Pages, as headless Chromium shows them.
#include <fmt/format.h>
#include <unistd.h>

#include "machine/fixtures.hpp"
#include "report/page.hpp"
#include "report/timeline.hpp"
#include "sim/random.hpp"
#include "support/catch.hpp"
#include "support/shell.hpp"

namespace weft::test {
namespace {

const std::string uneven = " \"$BUILD\"/tests/views/uneven";
const std::string hostile = R"(</script><!--<script><b>&amp; "\ <img src=x onerror=alert(1)>)";

/// What inspect.js finds in p.html. Checks that the page is sound.
Leaves browse(const Shell& shell) {
  std::string page = shell.read("p.html");
  page.insert(page.find("<body>"),
              "<script>const errors = []; onerror = text => errors.push(text);"
              "onsecuritypolicyviolation = event => errors.push(event.blockedURI);</script>");
  shell.write("probed.html", fmt::format("{}<script>{}</script>", page,
                                         shell.output("cat \"$SOURCE\"/tests/views/inspect.js")));
  const std::string dump = shell.output(fmt::format(
      "chromium --headless {} --disable-gpu --disable-quic --no-first-run "
      "--disable-background-networking --disable-component-update --disable-sync "
      "--user-data-dir=profile --window-size=1300,900 --dump-dom \"file://$PWD/probed.html\"",
      geteuid() == 0 ? "--no-sandbox" : ""));
  const std::size_t begin = dump.find('{');
  Leaves found(dump.substr(begin, dump.rfind('}') + 1 - begin));
  CHECK(found.text("/errors").empty());
  CHECK(found.whole("/intruders") == 0);
  CHECK(found.text("/broken") == "false");
  return found;
}

void check_zoomable(const Leaves& found, const std::string& section) {
  CAPTURE(section);
  CHECK(found.whole("/sections/" + section + "/colours") > 2);
  CHECK(found.text("/sections/" + section + "/zooms") == "true");
}

TEST_CASE("the page of a run shows what the program did, and its text stays text") {
  const Shell shell;
  shell.output(fmt::format("weft run -t mesh:2x2 --html p.html{} '{}'", uneven, hostile));
  const Leaves found = browse(shell);
  CHECK(found.text("/title") == "uneven " + hostile);
  CHECK(found.text("/sections/Output/text") == "Output" + hostile + "\n");

  check_zoomable(found, "Timeline");
  CHECK_THAT(found.text("/sections/Timeline/tips"), has_text("computing: 100%"));
  check_zoomable(found, "Load on the links");
  // Dimension order takes the message's 100,000 bytes through node 0, in packets of 7 + 1 flits.
  CHECK_THAT(found.text("/sections/Load on the links/tips"),
             has_text("node 1 → node 0: 14,2") && has_text("node 0 → node 2: 14,2") &&
                 has_text("node 1 → node 3: 0 flits"));
  CHECK_THAT(found.text("/sections/Who sent to whom/tips"),
             has_text("node 1 → node 2\n97.") && has_text("node 0 → node 3\n0 B"));
  CHECK(found.whole("/sections/Packet latency/marks") > 0);

  CHECK(found.text("/sections/Functions/data/labels/0") == "three_parts");
  const double ratio = found.number("/sections/Functions/data/series/0/values/0") /
                       found.number("/sections/Functions/data/series/0/values/1");
  CHECK((ratio > 2.97 && ratio < 3.03));
  CHECK_THAT(found.text("/sections/Functions/tips"),
             has_text("<img src=x onerror=alert(1)>") && has_text("kernel: "));
}

TEST_CASE("a page changes no result, and engines and threads change no page") {
  const Shell shell;
  const std::string interface = GENERATE(from_range(interfaces));
  const std::string run = " -n 4" + on(interface) + program("exchange 1 20 5000");
  const Leaves plain = shell.report(run);
  REQUIRE(plain.text("/status") == "ok");
  CHECK(shell.report("--threads 1 --html a.html" + run).without_host() == plain.without_host());
  shell.report("--partitions 3 --engine interpreter --html b.html --trace t.json" + run);
  CHECK((shell.read("a.html") == shell.read("b.html")));
}

TEST_CASE("the page of a large machine stays small") {
  const Shell shell;
  shell.output("weft run -n 4096 --html p.html" + example("hello"));
  CHECK(shell.read("p.html").size() < 3'000'000);
  const Leaves found = browse(shell);
  check_zoomable(found, "Timeline");
  check_zoomable(found, "Load on the links");
  CHECK_THAT(found.text("/sections/Timeline/text"), has_text("32 nodes a row"));
}

TEST_CASE("a page keeps both ends of long output, and says what went wrong") {
  const Shell shell;
  const Outcome outcome = shell.run("weft run -n 1 --html p.html" + uneven + " $(seq 60000)");
  REQUIRE(outcome.status == 0);
  CHECK_THAT(shell.read("p.html"), has_text("\"1\\n2\\n") && has_text("bytes are left out") &&
                                       has_text("\\n60000\\n\"") && !has_text("\\n20000\\n"));
  CHECK(shell.read("p.html").size() < 800'000);
  CHECK(shell.run("weft run --time-limit 1us --html p.html" + uneven).status == 124);
  CHECK_THAT(browse(shell).text("/sections/What went wrong/text"), has_text("time limit"));
}

TEST_CASE("the page of a comparison has a bar for each case and a line for each design") {
  const Shell shell;
  shell.output(
      "weft compare --vary nodes=2,4,8 --vary node.interface=blind-dma,user-level "
      "--html p.html" +
      example("ring 2"));
  const Leaves found = browse(shell);
  CHECK(found.whole("/sections/Time/marks") == 6 * 3);
  CHECK_THAT(found.text("/sections/Time/text"), has_text("nodes 8, user-level"));
  CHECK(found.whole("/sections/Speed-up/marks") == 6);
  CHECK(found.text("/sections/Speed-up/data/series/1/name") == "user-level");
  CHECK(found.text("/sections/Results/data/6/1") == "user-level");
}

TEST_CASE("the page of synthetic traffic has load curves") {
  const Shell shell;
  const Leaves printed(
      shell.output("weft traffic -t mesh:4x4 --load 0.95,0.1,0.2 --warmup 500 --cycles 3000 --json "
                   "--html p.html"));
  const Leaves found = browse(shell);
  CHECK(found.number("/sections/Latency against load/data/series/0/points/0/y") ==
        printed.number("/points/1/latency_cycles"));
  CHECK(found.whole("/sections/Throughput/marks") == 3);
  CHECK(found.text("/sections/Throughput/data/series/0/points/2/caveat") == "saturated");
  check_zoomable(found, "Load on the links at 0.2");
  CHECK(found.whole("/sections/Packet latency at 0.2/marks") > 5);
}

TEST_CASE("a page is never written over an input, and a bad path is found first") {
  const Shell shell;
  shell.output("cp" + example("hello") + " .");
  const std::string command = GENERATE("weft run", "weft compare");
  CHECK(shell.run(command + " --html hello ./hello").status == 125);
  const Outcome outcome = shell.run(command + " --html nowhere/p.html ./hello");
  CHECK(outcome.status == 125);
  CHECK(outcome.out.empty());
}

TEST_CASE("every general kind of section keeps names as text") {
  const Shell shell;
  report::Page page(hostile, hostile);
  report::Table table({hostile});
  table.add({hostile});
  page.add_figure(hostile, hostile);
  page.add({"table", hostile}, table);
  page.add({"bars"}, report::BarChart{{hostile}, {hostile}, {{hostile, {1}}, {"b", {2}}}});
  page.add({"lines"}, report::LineChart{{hostile}, {hostile}, {{hostile, {{1, 1, hostile}}}}});
  page.add({"holdings"},
           report::HoldingChart{{hostile}, 4, {{hostile, 0, 1, {3, 0, 1}}, {"b", 1, 2, {2}}}});
  page.add({"no bars"}, report::BarChart{});
  page.add({"no lines"}, report::LineChart{});
  page.add({"no holdings"}, report::HoldingChart{{}, 1, {}});
  shell.write(
      "p.html",
      page.html(report::read_page_frame(shell.output("printf %s \"$BUILD\"/lib/weft/page"))));
  const Leaves found = browse(shell);
  CHECK_THAT(found.text("/sections/table/text"), has_text(hostile + hostile + hostile));
  for (const char* chart : {"bars", "lines", "holdings"})
    CHECK_THAT(found.text(fmt::format("/sections/{}/tips", chart)), has_text(hostile));
  CHECK_THAT(found.text("/sections/holdings/tips"), has_text("3 nodes"));
  check_zoomable(found, "holdings");
}

TEST_CASE("a timeline holds what counting each cycle gives, however it is split") {
  sim::Random random(1, "timeline", GENERATE(range(0U, 20U)));
  constexpr std::size_t most_bins = 13;
  report::Timeline parts[2] = {{1, most_bins}, {1, most_bins}};
  std::vector<sim::Cycle> busy;
  for (int span = 0; span < 30; ++span) {
    const std::uint64_t part = random.below(2);
    const sim::Cycle begin = random.below(part == 0 ? 100 : 5000), end = begin + random.below(200);
    parts[part].add(0, node::Activity::interrupt, begin, end);
    for (sim::Cycle cycle = begin; cycle < end; ++cycle) busy.push_back(cycle);
  }
  const std::uint64_t into = random.below(2);
  parts[into].merge(parts[1 - into]);
  std::vector<report::Timeline::Bin> expected(most_bins), row = parts[into].rows().front();
  for (const sim::Cycle cycle : busy) ++expected.at(cycle / parts[into].bin_cycles())[2];
  REQUIRE(row.size() <= most_bins);
  row.resize(most_bins);
  CHECK(row == expected);
}

}  // namespace
}  // namespace weft::test
