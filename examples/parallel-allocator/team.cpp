#include "team.hpp"

namespace parallel {
namespace {

using Kind = Command::Kind;

void send(int worker, const Command& command) {
  weft_send(worker, command_tag, &command, sizeof command);
}

}  // namespace

Master::Master() {
  weft_barrier();
  const std::uint64_t start = weft_cycles();
  weft_send(1, data_tag, nullptr, 0);
  weft_recv(1, data_tag, nullptr, 0, nullptr);
  round_trip_cycles_ = weft_cycles() - start;
  weft_start_recv(&receive_, WEFT_ANY, answer_tag, &answer_, sizeof answer_);
}

Master::~Master() {
  // A worker's last answer comes after all its late ones.
  begin_search();
  tell_all({.kind = Kind::quit, .search = search_});
  for (int working = weft_nodes() - 1;;) {
    weft_wait(&receive_, nullptr);
    if (answer_.search == search_ && --working == 0) return;
    weft_start_recv(&receive_, WEFT_ANY, answer_tag, &answer_, sizeof answer_);
  }
}

void Master::tell(int worker, Command command) {
  awaited_ &= ~(1U << worker);
  send(worker, command);
}

void Master::tell_all(Command command) {
  for (int worker = 1; worker < weft_nodes(); ++worker) tell(worker, command);
}

void Master::begin_search() {
  ++search_;
  awaited_ = 0;
}

void Master::ask(int worker, unsigned wanted, int searchers) {
  awaited_ |= 1U << worker;
  send(worker, {Kind::search, static_cast<std::uint8_t>(wanted),
                static_cast<std::uint8_t>(searchers), search_});
}

Grant Master::next_answer() {
  weft_status status;
  weft_wait(&receive_, &status);
  const Answer answer = answer_;
  weft_start_recv(&receive_, WEFT_ANY, answer_tag, &answer_, sizeof answer_);
  if (answer.search != search_) return std::nullopt;
  awaited_ &= ~(1U << status.from);
  return answer.grant;
}

Grant Master::poll() {
  Grant grant;
  while (!grant && awaits_answers() && weft_test(&receive_) != 0) grant = next_answer();
  return grant;
}

Grant Master::first_find() {
  Grant grant;
  while (!grant && awaits_answers()) grant = next_answer();
  return grant;
}

void Master::stop_search() {
  for (int worker = 1; awaits_answers(); ++worker) {
    if ((awaited_ >> worker & 1) != 0) tell(worker, {Kind::stop});
  }
}

void Worker::serve() {
  weft_barrier();
  if (weft_node() == 1) {
    weft_recv(0, data_tag, nullptr, 0, nullptr);
    weft_send(0, data_tag, nullptr, 0);
  }
  weft_start_recv(&receive_, 0, command_tag, &next_, sizeof next_);
  for (;;) {
    weft_wait(&receive_, nullptr);
    const Command command = next_;
    Master::Answer answer{command.search, std::nullopt};
    if (command.kind == Kind::quit) return weft_send(0, answer_tag, &answer, sizeof answer);
    weft_start_recv(&receive_, 0, command_tag, &next_, sizeof next_);
    if (command.kind == Kind::search) {
      answer.grant = search(command);
      if (!is_stopped()) weft_send(0, answer_tag, &answer, sizeof answer);
    } else if (command.kind != Kind::stop) {
      obey(command);
    }
  }
}

}  // namespace parallel
