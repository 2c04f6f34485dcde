// The master-and-workers allocators of De Rose and Navaux (1993). Node 0 serves a load alone, and
// then with all the other nodes as its workers. It prints the emulated times and the speed-up.
//
// usage: parallel-allocator STRATEGY [DIMENSION [REQUESTS [MEAN-SIZE [GRAY-CODES]]]]
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "allocation/timeline.hpp"
#include "team.hpp"

namespace {

using namespace parallel;

struct Call {
  bool is_release;
  unsigned wanted;
  Grant cube;
  double seconds;
};

/// Serves the load from a first-come queue.
std::vector<Call> serve(Allocator& allocator, const Load& load) {
  std::vector<Call> calls;
  std::vector<Subcube> places(load.requests.size());
  std::deque<std::uint32_t> waiting;
  for (Timeline timeline(load); timeline.has_events();) {
    const Timeline::Event event = timeline.next();
    if (event.is_arrival) {
      waiting.push_back(event.request);
      if (waiting.size() > 1) continue;
    } else {
      const double start = weft_seconds();
      allocator.release(places[event.request]);
      calls.push_back({true, 0, places[event.request], weft_seconds() - start});
    }
    for (; !waiting.empty(); waiting.pop_front()) {
      const unsigned wanted = load.requests[waiting.front()].dimension;
      const double start = weft_seconds();
      const Grant grant = allocator.allocate(wanted);
      calls.push_back({false, wanted, grant, weft_seconds() - start});
      if (!grant) break;
      places[waiting.front()] = *grant;
      timeline.start(waiting.front());
    }
  }
  return calls;
}

/// Whether all grants were free, and the sequential form would have refused the same requests.
bool is_sound(const std::vector<Call>& calls, Allocator& sequential) {
  std::vector<Subcube> held;
  for (const Call& call : calls) {
    if (!call.cube) {
      if (sequential.allocate(call.wanted)) return false;
    } else if (call.is_release) {
      std::erase(held, *call.cube);
      sequential.release(*call.cube);
    } else {
      const auto clashes = [&](Subcube other) { return other.overlaps(*call.cube); };
      if (call.cube->dimension() != call.wanted || std::ranges::any_of(held, clashes)) return false;
      sequential.take(held.emplace_back(*call.cube));
    }
  }
  return true;
}

/// Prints a row, and returns the mean time of a request.
double report(int processors, const std::vector<Call>& calls, std::size_t requests) {
  double total = 0, worst[2] = {};
  for (const Call& call : calls) {
    total += call.seconds;
    worst[call.is_release] = std::max(worst[call.is_release], call.seconds);
  }
  const double mean = total / static_cast<double>(requests);
  std::printf("%10d  %9.3f ms  %13.3f ms  %10.3f ms\n", processors, 1e3 * mean, 1e3 * worst[0],
              1e3 * worst[1]);
  return mean;
}

int usage() {
  if (weft_node() != 0) return 0;
  std::fputs(
      "usage: parallel-allocator STRATEGY [DIMENSION [REQUESTS [MEAN-SIZE [GRAY-CODES]]]]\n"
      "STRATEGY is buddy, gray, multi-gray, free-list or tree-collapse, DIMENSION is 6 to 16, and\n"
      "MEAN-SIZE is at most the hypercube's. Run it on 2 to 16 nodes.\n",
      stderr);
  return 2;
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, Form> forms{{"buddy", parallel_buddy()},
                                          {"gray", parallel_gray()},
                                          {"multi-gray", parallel_multi_gray()},
                                          {"free-list", parallel_free_list()},
                                          {"tree-collapse", parallel_tree_collapse()}};
  if (argc < 2 || argc > 6 || !forms.contains(argv[1]) || weft_nodes() < 2 || weft_nodes() > 16)
    return usage();
  std::optional<std::uint32_t> numbers[4];
  for (int index = 2; index < argc; ++index) {
    char* end = nullptr;
    const unsigned long number = std::strtoul(argv[index], &end, 10);
    if (*end != '\0' || number == 0 || number > 100'000) return usage();
    numbers[index - 2] = static_cast<std::uint32_t>(number);
  }
  const Settings settings{numbers[0].value_or(12), numbers[3]};
  if (settings.dimension < 6 || settings.dimension > 16 || numbers[2] > 1U << settings.dimension)
    return usage();

  const Form form = forms.at(argv[1]);
  if (weft_node() != 0) {
    form.make_worker(settings)->serve();
    return 0;
  }
  Generator generator;
  generator.requests = numbers[1].value_or(300);
  generator.mean_size = numbers[2];
  const Load load = generator.generate(settings.dimension);
  const std::vector<Call> alone = serve(*make_allocator(argv[1], settings), load);
  Master master;
  const std::vector<Call> together = serve(*form.make_master(master, settings), load);
  if (!is_sound(together, *make_allocator(argv[1], settings))) {
    std::fputs("the parallel allocator gave a wrong answer\n", stderr);
    return 1;
  }
  std::puts("processors  mean request  worst allocation  worst release");
  const double before = report(1, alone, load.requests.size());
  std::printf("speed-up %.2f\n", before / report(weft_nodes(), together, load.requests.size()));
}
