#include "host/gdb/server.hpp"

#include <fmt/format.h>

#include <deque>
#include <optional>
#include <utility>

#include "host/gdb/protocol.hpp"

namespace weft::host::gdb {
namespace {

using Event = PacketReader::Event;
using Then = Protocol::Answer::Then;

constexpr LoopbackListener::Patience a_moment{100}, no_time{0};

class Connection {
 public:
  Connection(LoopbackListener& listener, Target& target, const Operator& user)
      : listener_(listener), target_(target), user_(user), protocol_(target) {}

  /// Nothing if the connection was lost.
  std::optional<Parting> serve() {
    while (listener_.connected() && !parting_) {
      if (!user_.wants_more()) return Parting::killed;
      receive(a_moment);
      while (!unread_.empty() && !parting_ && listener_.connected()) handle(next_event());
    }
    return parting_;
  }

  bool lost_while_running() const { return lost_while_running_; }

 private:
  void receive(LoopbackListener::Patience patience) {
    const std::string bytes = listener_.receive(patience);
    unread_.insert(unread_.end(), bytes.begin(), bytes.end());
  }

  Event next_event() {
    const Event event = reader_.take(unread_.front());
    unread_.pop_front();
    return event;
  }

  void handle(Event event) {
    if (event == Event::resend && acknowledges_) listener_.send(last_sent_);
    if (event == Event::damaged) acknowledges_ ? listener_.send("-") : send({"E01"});
    if (event != Event::packet) return;
    if (acknowledges_) listener_.send("+");
    try {
      act(protocol_.answer(reader_.packet()));
    } catch (const Refusal& refusal) {
      // GDB shows only the number, so the reason goes to weft's own terminal.
      if (!refusal.reason.empty()) user_.tell(refusal.reason);
      send({"E01"});
    }
  }

  void act(const Protocol::Answer& answer) {
    send(answer.packets);
    if (answer.then == Then::stop_acknowledging) acknowledges_ = false;
    if (answer.then == Then::detach) parting_ = Parting::detached;
    if (answer.then == Then::kill) parting_ = Parting::killed;
    if (answer.then != Then::resume) return;
    const Stop stop = target_.resume(answer.motion, [this] { return interrupted(); });
    lost_while_running_ = !listener_.connected();
    if (stop.is_final()) {
      parting_ = Parting::ended;
    } else if (!user_.wants_more()) {
      parting_ = Parting::killed;
    }
    send(protocol_.report(stop));
  }

  bool interrupted() {
    bool asked = false;
    for (receive(no_time); !unread_.empty();) asked |= next_event() == Event::interrupt;
    return asked || !listener_.connected();
  }

  void send(const std::vector<std::string>& packets) {
    for (const std::string& packet : packets) listener_.send(last_sent_ = frame(packet));
  }

  LoopbackListener& listener_;
  Target& target_;
  const Operator& user_;
  Protocol protocol_;
  std::deque<char> unread_;
  PacketReader reader_;
  std::string last_sent_;
  std::optional<Parting> parting_;
  bool acknowledges_ = true, lost_while_running_ = false;
};

}  // namespace

Parting serve(LoopbackListener& listener, Target& target, const Operator& user) {
  const std::string address = fmt::format("127.0.0.1:{}", listener.port());
  user.tell("waiting for GDB on " + address);
  while (true) {
    while (!listener.accept(a_moment)) {
      if (!user.wants_more()) return Parting::killed;
    }
    Connection connection(listener, target, user);
    if (const std::optional<Parting> parting = connection.serve()) return *parting;
    target.clear_points();
    const bool running = connection.lost_while_running();
    user.tell(fmt::format("lost the debugger; {} on {}",
                          running ? "running on, and listening" : "waiting for another", address));
    const Motion silently{false, std::nullopt, std::vector<ThreadId>{}};
    while (running && !listener.connected()) {
      if (target.resume(silently, [&] { return listener.accept(no_time); }).is_final())
        return Parting::ended;
    }
  }
}

}  // namespace weft::host::gdb
