// Starts and ends processes.
#include <weft/channels.hpp>

#include <cstdlib>
#include <memory>

#include "channels/scheduler.hpp"
#include "library/checks.hpp"

namespace weft::channels {
namespace {

constexpr std::size_t stack_alignment = 16, least_stack_bytes = 2 << 10, most_stack_bytes = 1 << 30;
std::size_t stack_bytes = 64 << 10;

/// The processes of one PAR, with their stacks.
class Family {
 public:
  explicit Family(std::size_t count) : stride_(stack_bytes + header_bytes) {
    memory_ = static_cast<char*>(count <= SIZE_MAX / stride_ ? std::malloc(count * stride_ + 1)
                                                             : nullptr);
    if (memory_ == nullptr) {
      library::refuse("par: no memory for %zu stacks of %zu bytes; see set_stack_bytes", count,
                      stack_bytes);
    }
  }
  ~Family() { std::free(memory_); }
  Family(const Family&) = delete;
  Family& operator=(const Family&) = delete;

  void add(const Body& body, Priority priority) {
    char* const bottom = memory_ + added_++ * stride_;
    char* const top = bottom + stride_ - header_bytes;
    Process& child = *std::construct_at(reinterpret_cast<Process*>(top));
    child.context.resume = weft_begin_process;
    child.context.stack_pointer = top;
    child.context.stack_limit = bottom;
    child.priority = priority;
    child.body = &body;
    child.parent = &scheduler_.current();
    ++child.parent->children;
    scheduler_.start(child);
  }

  void wait_for_all() {
    while (scheduler_.current().children != 0) scheduler_.wait();
  }

 private:
  static constexpr std::size_t header_bytes =
      (sizeof(Process) + stack_alignment - 1) / stack_alignment * stack_alignment;

  Scheduler& scheduler_ = Scheduler::of_this_node();
  std::size_t stride_, added_ = 0;
  char* memory_;
};

}  // namespace

void weft_run_process() {
  Scheduler& scheduler = Scheduler::of_this_node();
  Process& self = scheduler.current();
  (*self.body)();
  if (--self.parent->children == 0) scheduler.wake(*self.parent);
  scheduler.wait();  // For good: the parent frees this stack.
  __builtin_unreachable();
}

void par(const std::vector<Body>& bodies) {
  Family family(bodies.size());
  for (const Body& body : bodies) family.add(body, priority());
  family.wait_for_all();
}

void par(std::size_t count, const std::function<void(std::size_t)>& body) {
  // Processes begin in the order added, so each can take the next index.
  std::size_t next = 0;
  const Body replica = [&] { body(next++); };
  Family family(count);
  for (std::size_t index = 0; index < count; ++index) family.add(replica, priority());
  family.wait_for_all();
}

void pri_par(const Body& high, const Body& low) {
  Family family(2);
  family.add(high, Priority::high);
  family.add(low, Priority::low);
  family.wait_for_all();
}

Priority priority() { return Scheduler::of_this_node().current().priority; }

void yield() { Scheduler::of_this_node().yield(); }

void set_stack_bytes(std::size_t bytes) {
  if (bytes < least_stack_bytes || bytes > most_stack_bytes) {
    library::refuse("set_stack_bytes: %zu is not between %zu and %zu", bytes, least_stack_bytes,
                    most_stack_bytes);
  }
  stack_bytes = bytes / stack_alignment * stack_alignment;
}

}  // namespace weft::channels
