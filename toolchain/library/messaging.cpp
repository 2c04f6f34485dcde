// Picks the driver for the node's interface at start-up, and passes requests to the matching layer,
// which runs either here or on the coprocessor.
#include "messaging/messaging.hpp"

#include <sys/mman.h>

#include <cerrno>
#include <cstdio>

#include "library/membership.hpp"
#include "library/transport.hpp"
#include "messaging/dma_driver.hpp"
#include "messaging/fifo_driver.hpp"
#include "messaging/matcher.hpp"
#include "messaging/work_queue.hpp"

namespace weft::messaging {
namespace {

struct State {
  Matcher* matcher;  ///< Null if the coprocessor does the matching.
  WorkQueue* queue;
  transport::Transport* transport;  ///< If one runs here.
  std::uint64_t also_awaited;       ///< Conditions, besides messages, that end a wait.
  std::uint32_t news_seen;          ///< Of the queue's `news`.
  std::int32_t node, nodes;
  std::size_t longest_fragment;
  unsigned windows;  ///< The driver's, or 0 until the firmware has said.
} state;

void start_coprocessor(char* memory, std::size_t bytes) {
  static WorkQueue queue;
  queue.memory = memory;
  queue.memory_bytes = bytes;
  queue.alerts = &alerts;
  state.queue = &queue;
  weft_fence();
  weft_write(WEFT_POSTBOX, reinterpret_cast<std::uint64_t>(&queue));
  weft_write(WEFT_DOORBELL, WorkQueue::firmware_hart);
}

// Before the program's own constructors, which may send.
[[gnu::constructor(101)]] void start() {
  state.node = static_cast<std::int32_t>(weft_read(WEFT_NODE));
  state.nodes = static_cast<std::int32_t>(weft_read(WEFT_NODES));
  const std::uint32_t units = allowance();
  state.longest_fragment = longest_fragment(units);
  const std::size_t bytes = weft_read(WEFT_MESSAGE_MEMORY);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED && errno == ENOSYS)
    fail("messaging needs the system call mmap, which the node's kernel lacks");
  if (memory == MAP_FAILED)
    fail("the program leaves no room for messaging.memory; lower that, or raise node.memory");

  const std::uint64_t design = weft_read(WEFT_DESIGN);
  if (design == WEFT_COPROCESSOR) return start_coprocessor(static_cast<char*>(memory), bytes);
  Pool& pool = Pool::create(static_cast<char*>(memory), bytes);
  if (weft_read(WEFT_TRANSPORT) != WEFT_NO_TRANSPORT)
    state.transport = &library::start_transport(pool);
  Driver& driver = state.transport != nullptr ? *state.transport
                   : design == WEFT_USER_LEVEL
                       ? static_cast<Driver&>(pool.make<FifoDriver>(pool, units))
                       : pool.make<DmaDriver>(pool, state.longest_fragment, units);
  state.matcher = &pool.make<Matcher>(pool, driver, alerts, nullptr);
  state.windows = driver.windows();
}

[[gnu::destructor(101)]] void finish() {
  if (state.matcher == nullptr || !state.matcher->owes_messages() || library::is_failing()) return;
  std::fflush(nullptr);
  const Communicating communicating;
  while (state.matcher->owes_messages()) state.matcher->wait(0);
}

[[noreturn]] void serve_for_ever() {
  state.matcher->abandon_receives();
  weft_write(WEFT_ACTIVITY, 1);
  while (true) state.matcher->wait(0);
}

bool take_news() {
  if (state.matcher != nullptr) return state.matcher->take_news();
  const std::uint32_t news = load_shared(state.queue->news);
  return std::exchange(state.news_seen, news) != news;
}

[[gnu::noinline]] void post_to_coprocessor(WorkQueue& queue, Request& request) {
  const auto full = [&] { return queue.posted - load_shared(queue.taken) == WorkQueue::capacity; };
  if (full()) {
    queue.wants_room = true;
    while (full()) sleep_until(WEFT_ON_DOORBELL);
    queue.wants_room = false;
  }
  const bool at_once = request.is_inquiry() || request.operation == Operation::cancel;
  queue.requests[queue.posted % WorkQueue::capacity] = &request;
  ++queue.posted;
  weft_write(WEFT_DOORBELL, WorkQueue::firmware_hart);
  while (at_once && !request.done()) sleep_until(WEFT_ON_DOORBELL);
}

/// A probe that has found nothing finds nothing again until the firmware has news, so a loop of
/// them need not keep the coprocessor busy.
[[gnu::noinline]] void inquire(WorkQueue& queue, Request& request) {
  static struct {
    bool valid;
    std::uint32_t news;
    Context context;
    std::int32_t peer, tag;
  } last_miss;
  const std::uint32_t news = load_shared(queue.news);
  if (last_miss.valid && last_miss.news == news && last_miss.context == request.context &&
      last_miss.peer == request.peer && last_miss.tag == request.tag) {
    request.outcome = Outcome::not_found;
    request.finished = true;
    return;
  }
  post_to_coprocessor(queue, request);
  last_miss = {request.outcome == Outcome::not_found, news, request.context, request.peer,
               request.tag};
}

}  // namespace

std::int32_t this_node() { return state.node; }
std::int32_t node_count() { return state.nodes; }
std::uint64_t cycles() { return weft_clock(); }
std::uint64_t picoseconds_per_cycle() { return weft_read(WEFT_CYCLE_PS); }

void post(Request& request) {
  request.finished = false;
  request.watcher = nullptr;
  if (state.matcher != nullptr) return state.matcher->post(request);
  return request.is_inquiry() ? inquire(*state.queue, request)
                              : post_to_coprocessor(*state.queue, request);
}

bool watch(Request& request, Watcher& watcher) {
  if (request.done()) return false;
  if (request.swap_watcher(&watcher) == nullptr) return true;
  while (!request.done()) {  // The coprocessor is in the act of finishing it.
  }
  return false;
}

void poll() {
  if (state.matcher != nullptr) state.matcher->poll();
}

void wait_for_progress(std::uint64_t deadline) {
  if (take_news()) return;
  std::uint64_t conditions = state.also_awaited;
  if (deadline != UINT64_MAX) {
    state.transport != nullptr ? state.transport->set_deadline(deadline)
                               : weft_write(WEFT_ALARM, deadline);
    conditions |= WEFT_ON_ALARM;
  }
  if (state.matcher != nullptr) {
    state.matcher->wait(conditions);
  } else {
    sleep_until(conditions | WEFT_ON_DOORBELL);
  }
  take_news();
}

bool is_backed_up() { return state.matcher != nullptr && state.matcher->is_backed_up(); }

void serve_after_exit() {
  if (state.matcher != nullptr) library::run_after_exit(serve_for_ever, state.transport);
}

bool has_multicast() {
  if ((weft_read(WEFT_FEATURES) & WEFT_HAS_MULTICAST) == 0 || state.nodes == 1) return false;
  while (state.windows == 0) state.windows = load_shared(state.queue->windows);
  return can_multicast(state.windows);
}

std::size_t longest_short_multicast() { return state.longest_fragment; }

bool multicast_pays(std::size_t bytes, int nodes) {
  // Measured: from these lengths on, it is the quicker on every interface and preset.
  return nodes >= 3 && bytes >= (nodes == 3 ? 4096 : 1024) && has_multicast();
}

bool receives_while_computing() {
  return state.transport != nullptr || weft_read(WEFT_DESIGN) != WEFT_USER_LEVEL;
}

std::size_t message_memory() { return weft_read(WEFT_MESSAGE_MEMORY); }

bool has_control_network() { return (weft_read(WEFT_FEATURES) & WEFT_HAS_CONTROL_NETWORK) != 0; }

void start_combine(Combine how, bool scan, std::uint64_t value) {
  weft_write(WEFT_CONTROL_VALUE, value);
  weft_write(WEFT_CONTROL_START, static_cast<std::uint64_t>(how) + (scan ? WEFT_COMBINE_SCAN : 0));
  state.also_awaited = WEFT_ON_CONTROL_DONE;
}

bool finish_combine(std::uint64_t& result) {
  if ((weft_read(WEFT_CONDITIONS) & WEFT_ON_CONTROL_DONE) == 0) return false;
  state.also_awaited = 0;
  result = weft_read(WEFT_CONTROL_RESULT);
  return true;
}

}  // namespace weft::messaging
