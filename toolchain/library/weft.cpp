// <weft/weft.h>: messages between two nodes.
#include <weft/weft.h>

#include <new>

#include "library/checks.hpp"
#include "messaging/messaging.hpp"

namespace {

using namespace weft::messaging;
using weft::library::check_node;
using weft::library::check_tag;

static_assert(sizeof(Request) <= sizeof(weft_request) && WEFT_ANY == any);

Request& inside(weft_request* request) {
  return *std::launder(reinterpret_cast<Request*>(request));
}

Request& start(void* place, Operation operation, int peer, int tag, const void* data,
               std::size_t bytes) {
  auto& request = *new (place) Request;
  request.operation = operation;
  request.context = native_context;
  request.peer = peer;
  request.tag = tag;
  request.label = 0;
  request.data = const_cast<void*>(data);
  request.bytes = bytes;
  post(request);
  return request;
}

Request& start_send(const char* call, weft_request& place, int to, int tag, const void* data,
                    std::size_t bytes) {
  check_node(call, to);
  check_tag(call, tag);
  return start(&place, Operation::send, to, tag, data, bytes);
}

Request& start_receive(const char* call, weft_request& place, int from, int tag, void* data,
                       std::size_t capacity) {
  if (from != WEFT_ANY) check_node(call, from);
  if (tag != WEFT_ANY) check_tag(call, tag);
  return start(&place, Operation::receive, from, tag, data, capacity);
}

std::size_t complete(const Request& request, weft_status* status) {
  wait(request);
  if (status != nullptr) *status = {request.peer, request.tag};
  return request.length;
}

}  // namespace

int weft_node() { return this_node(); }
int weft_nodes() { return node_count(); }
std::uint64_t weft_cycles() { return cycles(); }
double weft_seconds() { return static_cast<double>(cycles() * picoseconds_per_cycle()) * 1e-12; }

void weft_send(int to, int tag, const void* data, std::size_t bytes) {
  const Communicating communicating;
  weft_request request;
  wait(start_send(__func__, request, to, tag, data, bytes));
}

std::size_t weft_recv(int from, int tag, void* data, std::size_t capacity, weft_status* status) {
  const Communicating communicating;
  weft_request request;
  return complete(start_receive(__func__, request, from, tag, data, capacity), status);
}

void weft_start_send(weft_request* request, int to, int tag, const void* data, std::size_t bytes) {
  const Communicating communicating;
  start_send(__func__, *request, to, tag, data, bytes);
}

void weft_start_recv(weft_request* request, int from, int tag, void* data, std::size_t capacity) {
  const Communicating communicating;
  start_receive(__func__, *request, from, tag, data, capacity);
}

int weft_test(weft_request* request) {
  if (inside(request).done()) return 1;
  const Communicating communicating;
  poll();
  return inside(request).done() ? 1 : 0;
}

std::size_t weft_wait(weft_request* request, weft_status* status) {
  const Communicating communicating;
  return complete(inside(request), status);
}
