// Small uses of the channels library, chosen by name. Each prints what happened, in order.
#include <weft/weft.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <weft/channels.hpp>

using namespace weft::channels;
using namespace std::chrono_literals;

namespace {

void say(const std::string& word) { std::printf("%s ", word.c_str()); }
void say(long number) { say(std::to_string(number)); }

/// Time in units that are long beside the cost of any call.
constexpr auto tick = 5ms;
void say_ticks() { say("t" + std::to_string(Clock::now().time_since_epoch() / tick)); }

void compute_until(Clock::duration time) {
  while (Clock::now().time_since_epoch() < time) {
  }
}

void rendezvous() {
  Channel<int> channel;
  par({[&] {
         channel.send(1);
         say_ticks();
         wait_for(tick);
         channel.send(2);
       },
       [&] {
         wait_for(2 * tick);
         say(channel.receive());
         say(channel.receive());
         say_ticks();
       }});
}

void priorities() {
  Channel<int> channel;
  pri_par(
      [&] {
        say(priority() == Priority::high ? "high" : "low");
        say(channel.receive());
        wait_for(tick);
        say("timer");
      },
      [&] {
        par({[&] {
               channel.send(7);
               say("sent");
             },
             [&] {
               say("second");
               compute_until(2 * tick);
               yield();
               say("yielded");
             }});
      });
}

// The first process never has to wait, so only the end of its time slice lets the second run.
void time_slices() {
  bool stop = false;
  par({[&] {
         while (!stop) alt({skip()});
         say("stopped");
       },
       [&] { stop = true; }});
}

void timers() {
  const std::array<int, 4> delays{3, 1, 0, 2};
  par(delays.size(), [&](std::size_t index) {
    const Clock::time_point due(delays.at(index) * tick);
    wait_until(due);
    say(Clock::now() >= due ? static_cast<long>(index) : -1);
    say_ticks();
  });
  wait_for(-1s);
}

// Three senders are always ready, except that the receiver shuts out the middle one at first.
void alternation(bool in_order) {
  std::array<Channel<int>, 3> channels;
  const auto receiver = [&] {
    for (int round = 0; round < 9; ++round) {
      yield();
      std::vector<Guard> guards;
      for (Channel<int>& channel : channels) {
        guards.push_back(input(channel, [](int value) {
                           say(value);
                         }).when(round >= 2 || &channel != &channels[1]));
      }
      in_order ? pri_alt(guards) : alt(guards);
    }
  };
  par(channels.size() + 1, [&](std::size_t index) {
    if (index == channels.size()) return receiver();
    for (int sent = 0; sent < 3; ++sent) channels.at(index).send(static_cast<int>(index));
  });
}

void time_outs() {
  Channel<int> channel;
  const auto receive_by = [&](Clock::time_point time) {
    alt({input(channel, [](int value) { say(value); }), after(time, [] { say("late"); })});
    say_ticks();
  };
  par({[&] {
         say(static_cast<long>(alt({ready(channel), skip()})));
         receive_by(Clock::time_point(tick));
         receive_by(Clock::time_point(9 * tick));
         receive_by(Clock::time_point::max());
       },
       [&] {
         wait_until(Clock::time_point(2 * tick));
         channel.send(5);
         wait_for(tick);
         channel.send(6);
       }});
}

void exceptions() {
  par(2, [](std::size_t index) {
    const double kept = 1.5 * static_cast<double>(index + 1);
    try {
      alt({skip([] {
        yield();
        throw std::runtime_error("caught");
      })});
    } catch (const std::runtime_error& error) {
      say(error.what() + std::to_string(static_cast<int>(2 * kept)));
    }
  });
}

void crowd() {
  constexpr std::size_t count = 10'000;
  set_stack_bytes(2048);
  std::vector<Channel<long>> channels(count + 1);
  long sum = 0;
  par({[&] { channels.front().send(0); }, [&] { sum = channels.back().receive(); },
       [&] {
         par(count, [&](std::size_t at) { channels[at + 1].send(channels[at].receive() + 1); });
       }});
  say(sum);
}

// On two nodes. A send over a link waits for its receive, and other processes run meanwhile.
void link() {
  Channel<int> wire(Link{0}), second(Link{0}, 1), inner;
  if (weft_node() == 1) {
    wait_for(2 * tick);
    wire.send(wire.receive() + 1);
    wait_for(2 * tick);
    return second.send(9);
  }
  par({[&] {
         wire.send(1);
         say_ticks();
         say(wire.receive());
         for (int round = 0; round < 2; ++round) {
           alt({input(wire, [](int) { say("stray"); }), input(inner, [](int value) { say(value); }),
                input(second, [](int value) { say(value); })});
           say_ticks();
         }
       },
       [&] {
         say("meanwhile");
         wait_for(3 * tick);
         inner.send(8);
       }});
}

// On two nodes. Node 0's low-priority processes never leave it idle.
void busy() {
  Channel<int> wire(Link{0}), inner;
  if (weft_node() == 1) return wait_for(tick), wire.send(3);
  int stop = 0;
  const auto sender = [&] {
    while (stop == 0) inner.send(0);
    inner.send(1);
  };
  const auto receiver = [&] {
    while (inner.receive() == 0) {
    }
  };
  pri_par([&] { stop = wire.receive(); }, [&] { par({sender, receiver}); });
  say(stop);
  say_ticks();
}

// On a torus. Every node sends arrays of random length on all its links, and takes them in as they
// come.
void storm() {
  constexpr int rounds = 12, most = 2000;
  const auto count = static_cast<std::size_t>(links());
  std::map<std::size_t, Channel<int>> wires;
  for (std::size_t at = 0; at < count; ++at) wires.emplace(at, Link{static_cast<int>(at)});
  std::minstd_rand random(static_cast<unsigned>(weft_node()) + 1);
  const auto receiver = [&] {
    std::vector<Guard> guards;
    for (auto& wire : wires) guards.push_back(ready(wire.second));
    std::vector<int> rounds_seen(count), values(most);
    for (std::size_t message = 0; message < rounds * count; ++message) {
      const std::size_t from = alt(guards), length = wires.at(from).receive(values.data(), most);
      // Links 2d and 2d + 1 face each other.
      const int first = rounds_seen[from]++ * 100 + static_cast<int>(from ^ 1);
      for (std::size_t at = 0; at < length; ++at) {
        if (values[at] != first + static_cast<int>(at)) std::exit(1);
      }
    }
  };
  par(count + 1, [&](std::size_t to) {
    if (to == count) return receiver();
    for (int round = 0; round < rounds; ++round) {
      std::vector<int> values(random() % 2 == 0 ? random() % 3 : random() % most);
      std::iota(values.begin(), values.end(), round * 100 + static_cast<int>(to));
      wait_for(random() % 200 * 1us);
      wires.at(to).send(values.data(), values.size());
    }
  });
  weft_barrier();
  if (weft_node() == 0) say("calm");
}

void two_senders() {
  Channel<int> channel;
  par(2, [&](std::size_t) { channel.send(0); });
}

void two_receivers() {
  Channel<int> channel;
  par({[&] { alt({ready(channel)}); }, [&] { channel.receive(); }});
}

void wrong_type() {
  if (weft_node() == 0) Channel<long>(Link{0}).send(0);
  if (weft_node() == 1) Channel<int>(Link{0}).receive();
}

void overrun() {
  set_stack_bytes(4096);
  par(2, [](std::size_t index) {
    if (index == 0) return;
    std::array<volatile char, 4200> large;
    for (volatile char& byte : large) byte = 0;
  });
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, Body> scenes{
      {"rendezvous", rendezvous},
      {"priorities", priorities},
      {"time-slices", time_slices},
      {"timers", timers},
      {"alt", [] { alternation(false); }},
      {"pri-alt", [] { alternation(true); }},
      {"time-outs", time_outs},
      {"exceptions", exceptions},
      {"crowd", crowd},
      {"link", link},
      {"busy", busy},
      {"storm", storm},
      {"stop", [] { alt({skip().when(false)}); }},
      {"unheard", [] { Channel<int>(Link{0}).send(0); }},
      {"two-senders", two_senders},
      {"two-receivers", two_receivers},
      {"wrong-type", wrong_type},
      {"no-link", [] { Channel<int>(Link{9}).send(0); }},
      {"no-node", [] { Channel<int>(Node{9}).send(0); }},
      {"too-many", [] { par(SIZE_MAX / 2, [](std::size_t) {}); }},
      {"overrun", overrun}};
  if (argc != 2) return 2;
  scenes.at(argv[1])();
}
