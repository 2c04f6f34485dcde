#include "host/loopback.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>  // Boost 1.74's Asio needs it first.
// clang-format off
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
// clang-format on

#include "sim/error.hpp"

namespace weft::host {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

struct LoopbackListener::Sockets {
  asio::io_context context;
  tcp::acceptor acceptor{context};
  tcp::socket client{context};

  /// Lets the operation that was begun on `object` finish, or cancels it.
  template <class Object>
  void await(Object& object, Patience patience) {
    // Only `stopped` says that it has finished: the count that these return takes in Asio's own
    // work.
    context.restart();
    context.poll();
    context.run_for(patience);
    if (context.stopped()) return;
    object.cancel();
    context.run();
  }
};

LoopbackListener::LoopbackListener(std::uint16_t port, std::string_view place)
    : sockets_(std::make_unique<Sockets>()) {
  try {
    sockets_->acceptor = {sockets_->context, {asio::ip::address_v4::loopback(), port}};
  } catch (const boost::system::system_error& error) {
    throw sim::InputError(fmt::format("{} {}: cannot listen: {}; port 0 picks a free one", place,
                                      port, error.code().message()));
  }
}

LoopbackListener::~LoopbackListener() = default;

std::uint16_t LoopbackListener::port() const { return sockets_->acceptor.local_endpoint().port(); }

bool LoopbackListener::connected() const { return sockets_->client.is_open(); }

bool LoopbackListener::accept(Patience patience) {
  if (connected()) return true;
  sockets_->acceptor.async_accept(sockets_->client, [this](error_code error) {
    if (!error) sockets_->client.set_option(tcp::no_delay(true), error);
  });
  sockets_->await(sockets_->acceptor, patience);
  return connected();
}

std::string LoopbackListener::receive(Patience patience) {
  std::string received;
  if (!connected()) return received;
  std::array<char, 1 << 14> buffer;
  sockets_->client.async_read_some(asio::buffer(buffer), [&](error_code error, std::size_t bytes) {
    received.assign(buffer.data(), bytes);
    if (error && error != asio::error::operation_aborted) disconnect();
  });
  sockets_->await(sockets_->client, patience);
  return received;
}

void LoopbackListener::send(std::string_view bytes) {
  error_code error;
  asio::write(sockets_->client, asio::buffer(bytes), error);
  if (error) disconnect();
}

void LoopbackListener::disconnect() {
  error_code ignored;
  sockets_->client.close(ignored);
}

}  // namespace weft::host
