#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "messaging/active_messages.hpp"
#include "messaging/ledger.hpp"
#include "messaging/peers.hpp"
#include "messaging/pool.hpp"
#include "messaging/wire.hpp"

namespace weft::messaging {

/// Pairs sends with receives, over active messages. It runs in the program, or on the coprocessor.
///
/// Each peer may fill an equal share of this node's buffer with eager messages. A sender that has
/// used up its share falls back on offers, which hold no data, so a flood slows it and loses
/// nothing.
class Matcher final : private Handlers {
 public:
  /// Marks a request as done, if that takes more than setting its flag.
  using Publish = void (*)(Request&);

  Matcher(Pool& pool, Driver& driver, Publish publish);

  void post(Request& request);
  void poll();
  /// Sleeps until something happens or one of `conditions` holds, and deals with it.
  void wait(std::uint64_t conditions);

  /// Whether, since the last call, a message has begun to wait or a request has finished without
  /// being published.
  bool take_news() { return std::exchange(news_, false); }
  /// Whether any send is finished for its caller, but has yet to be received.
  bool holds_sends() const { return held_sends_ != 0; }

 private:
  // matcher_send.cpp
  void send(Request& request);
  bool try_eager(Peer& peer, Request& request);
  Request& hold(Request& request);
  void multicast(Request& request);
  void cancel(Request& target);
  void transmit(Peer& peer, Envelope envelope, const void* data, std::size_t bytes);
  void transmit(Peer& peer, Envelope envelope, const Transfer& transfer);
  /// Sends what the handlers have left to be sent.
  void send_answers();
  bool accept_next();

  // matcher_receive.cpp
  void message_arrived(std::int32_t source, const void* message, std::size_t bytes) override;
  void transfer_done(Request& request) override;
  bool is_awaited_by_tag(std::int32_t source, const void* header) override;
  void take_in_turn(Peer& peer, const Envelope& envelope, const void* data, std::size_t bytes);
  void take_multicast(std::int32_t source, const Envelope& envelope, const void* data,
                      std::size_t bytes);
  void receive(Request& request);
  void receive_waiting(Request& request, Arrival& arrival);
  void probe(Request& request);
  void begin_receive(Peer& peer, Request& request, const Envelope& envelope, const void* data,
                     std::size_t bytes);
  void fill(Peer& peer, Request& request, const void* data, std::size_t bytes);
  Arrival& keep(std::int32_t source, const Envelope& envelope, const void* data, std::size_t bytes);
  void discard(Arrival& arrival) { pool_.give_back(&arrival, sizeof(Arrival) + arrival.bytes); }

  void finish(Request& request, Outcome outcome);
  void finish_receive(Request& request) {
    finish(request, request.length > request.bytes ? Outcome::truncated : Outcome::ok);
  }

  /// The credit that a fragment takes.
  static constexpr unsigned cost(std::size_t bytes) { return Pool::units(sizeof(Arrival) + bytes); }

  Pool& pool_;
  Driver& driver_;
  Publish publish_;
  std::size_t eager_below_, hold_below_;
  unsigned held_sends_ = 0;
  bool news_ = false, has_answers_ = false;
  Peers peers_;
  List<Request> posted_;
  List<Arrival> unexpected_;
  // Answers to send.
  List<Request> to_accept_, to_put_;
  List<Arrival> withdrawn_;
  List<Peer> creditors_;
  Ledger ledger_{posted_, unexpected_};
};

}  // namespace weft::messaging
