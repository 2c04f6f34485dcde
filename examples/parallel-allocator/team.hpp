// Node 0 is the master, and the others are its workers.
#pragma once

#include <weft/weft.h>

#include <cstdint>
#include <memory>

#include "allocation/strategies/strategies.hpp"

namespace parallel {

using namespace weft::allocation;

enum Tag { command_tag, answer_tag, data_tag };

struct Command {
  enum class Kind : std::uint8_t { search, stop, take, release, form, quit };

  Kind kind;
  std::uint8_t wanted = 0;
  std::uint8_t searchers = 0;
  std::uint32_t search = 0;  ///< Numbers the searches, so that a late answer is known as such.
  Subcube cube = {};
};

/// The master's end of the messages.
class Master {
 public:
  /// Measures a round trip.
  Master();
  /// Lets the workers go.
  ~Master();

  std::uint64_t round_trip_cycles() const { return round_trip_cycles_; }

  void tell(int worker, Command command);
  void tell_all(Command command);

  /// Answers to earlier searches no longer count.
  void begin_search();
  void ask(int worker, unsigned wanted, int searchers = 0);
  bool awaits_answers() const { return awaited_ != 0; }
  /// Waits for one of them.
  Grant next_answer();
  /// The first find that has come in, if any. It does not wait.
  Grant poll();
  /// Waits for the first find, or until all have answered.
  Grant first_find();
  /// Stops the workers that have not answered, unless they have been told something else since.
  void stop_search();

 private:
  friend class Worker;

  struct Answer {
    std::uint32_t search;
    Grant grant;
  };

  std::uint32_t search_ = 0;
  std::uint32_t awaited_ = 0;  ///< A bit for each worker.
  std::uint64_t round_trip_cycles_ = 0;
  Answer answer_{};
  weft_request receive_{};
};

class Worker {
 public:
  virtual ~Worker() = default;

  /// Carries out commands until the master lets it go.
  void serve();

 protected:
  /// Whether the master has sent another command, which ends a search.
  bool is_stopped() { return weft_test(&receive_) != 0; }

 private:
  virtual Grant search(const Command& command) = 0;
  /// Any other command.
  virtual void obey(const Command& command) = 0;

  Command next_{};
  weft_request receive_{};
};

/// A parallel form of a strategy. To its user, the master is an allocator like any other.
struct Form {
  std::unique_ptr<Allocator> (*make_master)(Master&, const Settings&);
  std::unique_ptr<Worker> (*make_worker)(const Settings&);
};

Form parallel_buddy();
Form parallel_gray();
Form parallel_multi_gray();
Form parallel_tree_collapse();
Form parallel_free_list();

}  // namespace parallel
