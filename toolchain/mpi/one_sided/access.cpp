// The origin's side of puts, gets and atomic operations.
#include "mpi/datatype/reduction.hpp"
#include "mpi/one_sided/window.hpp"
#include "mpi/point_to_point/request.hpp"
#include "mpi/support/entry.hpp"

namespace weft::mpi {
namespace {

/// An order that waits takes less than this, and a window's may take as much as a quarter of the
/// memory for messages. Past that, a call waits rather than run out of memory.
constexpr std::size_t bytes_for_order = 1024;

struct Place {
  int rank;
  MPI_Aint displacement;
  Buffer layout;  ///< Has no address.

  Place(int target_rank, MPI_Aint target_displacement, int count, MPI_Datatype type)
      : rank(target_rank),
        displacement(target_displacement),
        layout(Buffer::checked(this, count, type)) {}
};

struct Access {
  MPI_Op op;
  bool atomic;
  const Buffer* operand;  ///< Null for none.
  const Buffer* result;
  Order::Action action = Order::Action::access;
};

Array<Segment> segments_of(const Buffer& layout, std::size_t bytes) {
  Array<Segment> segments;
  for_each_run(*layout.type, layout.count, bytes, [&](MPI_Aint offset, std::size_t run) {
    if (!segments.empty() && segments.back().end() == offset) {
      segments.back().bytes += run;
    } else {
      segments.push_back({offset, run});
    }
  });
  return segments;
}

Background send_order(Window& window, Target& target, Order order, Array<Segment> segments,
                      Packed operand, Packed result, Request* request) {
  const int rank = target.rank;
  window.count_unfinished(target, 1);
  order.segment_count = static_cast<unsigned>(segments.size());
  order.segment = segments[0];
  order.serial = target.orders_made++;
  if (order.holds_data()) copy_bytes(order.data, operand.data(), order.data_bytes());
  const auto body_if = [&](bool needed) {
    return window.envelope(needed ? rank : MPI_PROC_NULL, Channel::body);
  };
  // The target carries out an order when it has the bodies, and takes in others meanwhile.
  const bool alone =
      segments.size() > 1 || (!order.holds_data() && order.element != MPI_DATATYPE_NULL);
  const Operation send_body =
      messaging::receives_while_computing() ? Operation::send : Operation::synchronous_send;
  co_await Target::Turn(target, alone);
  // All start before any is awaited, so that no other order comes between them.
  const Transfer reply(Operation::receive, window.reply_envelope(rank, order), result.data(),
                       result.bytes());
  const Transfer head(Operation::send, window.envelope(rank, Channel::order), &order,
                      order.length());
  const Transfer list(send_body, body_if(segments.size() > 1), segments.data(),
                      segments.size() * sizeof(Segment));
  const Transfer data(send_body, body_if(!order.holds_data()), operand.data(), order.bytes);
  co_await reply;
  co_await head;
  co_await list;
  co_await data;
  result.deliver(reply.wire.length);
  const auto error = static_cast<int>(Label::signature(reply.wire.label));
  if (error != MPI_SUCCESS) {
    window.error =
        describe(error, "%zu bytes at displacement %ld are not all in the window of rank %d",
                 order.bytes, order.displacement, rank);
  }
  if (request) request->complete(error);
  target.end_turn(alone);
  window.count_unfinished(target, -1);
}

void check_operation(MPI_Op op, const Datatype& type) {
  if (op == MPI_REPLACE || op == MPI_NO_OP || type.size == 0) return;
  if (type.element == MPI_DATATYPE_NULL)
    fail(MPI_ERR_TYPE, "the data must all be of one predefined type");
  if (!find_kernel(op, predefined_type(type.element))) {
    fail(MPI_ERR_OP, "the operation is not a predefined one for %s",
         predefined_type(type.element).name);
  }
}

/// Returns the number of bytes that it touches at the target.
std::size_t check(const Window& window, const Place& target, const Access& access) {
  if (window.flavour != MPI_WIN_FLAVOR_DYNAMIC)
    check_not_negative(target.displacement, MPI_ERR_DISP, "the displacement");
  const Buffer& layout = target.layout;
  check_operation(access.op, *layout.type);
  if (access.result) raise_if(check_arrival(*access.result, layout.signature(), layout.bytes()));
  if (!access.operand || access.action == Order::Action::compare_and_swap) return layout.bytes();
  raise_if(check_arrival(layout, access.operand->signature(), access.operand->bytes()));
  return access.operand->bytes();
}

/// With a place for its `handle`, makes a request too.
void start(Window& window, const Place& target, const Access& access,
           MPI_Request* handle = nullptr) {
  const std::size_t bytes = target.rank == MPI_PROC_NULL ? 0 : check(window, target, access);
  Target* queue = target.rank == MPI_PROC_NULL ? nullptr : &window.begin_access(target.rank);
  Request* request =
      handle ? &Request::create_pending(Request::Type::task, Window::blame(window.handle))
             : nullptr;
  if (request) *handle = request->handle;
  if (bytes == 0) {
    if (request) request->complete(MPI_SUCCESS);
    return;
  }
  if (queue->has_waiting()) {
    poll();
    const std::size_t most_orders = messaging::message_memory() / 4 / bytes_for_order;
    wait_until([&] { return to_size(window.unfinished) < most_orders; });
  }
  Order order;
  order.action = access.action;
  order.fetches = access.result != nullptr;
  order.op = access.op;
  order.element = access.atomic ? target.layout.type->element : MPI_DATATYPE_NULL;
  order.displacement = target.displacement;
  order.bytes = bytes;
  send_order(window, *queue, order, segments_of(target.layout, bytes),
             access.operand ? Packed::reading(*access.operand) : Packed(),
             access.result ? Packed::writing(*access.result) : Packed(), request);
}

void put(Window& window, const Place& target, const Buffer& data, MPI_Request* request = nullptr) {
  start(window, target, {MPI_REPLACE, false, &data, nullptr}, request);
}

void get(Window& window, const Place& target, const Buffer& result,
         MPI_Request* request = nullptr) {
  start(window, target, {MPI_NO_OP, false, nullptr, &result}, request);
}

void accumulate(Window& window, const Place& target, const Buffer& data, MPI_Op op,
                MPI_Request* request = nullptr) {
  if (op == MPI_NO_OP) fail(MPI_ERR_OP, "MPI_NO_OP is only for calls that fetch");
  start(window, target, {op, true, &data, nullptr}, request);
}

void get_accumulate(Window& window, const Place& target, const void* data, int count,
                    MPI_Datatype type, const Buffer& result, MPI_Op op,
                    MPI_Request* request = nullptr) {
  const Buffer operand = op == MPI_NO_OP ? Buffer() : Buffer::checked(data, count, type);
  start(window, target, {op, true, op == MPI_NO_OP ? nullptr : &operand, &result}, request);
}

}  // namespace

namespace api {

void MPI_Put(const void* data, int count, MPI_Datatype type, int rank, MPI_Aint place,
             int target_count, MPI_Datatype target_type, Window& window) {
  put(window, {rank, place, target_count, target_type}, Buffer::checked(data, count, type));
}

void MPI_Rput(const void* data, int count, MPI_Datatype type, int rank, MPI_Aint place,
              int target_count, MPI_Datatype target_type, Window& window, MPI_Request& request) {
  put(window, {rank, place, target_count, target_type}, Buffer::checked(data, count, type),
      &request);
}

void MPI_Get(void* data, int count, MPI_Datatype type, int rank, MPI_Aint place, int target_count,
             MPI_Datatype target_type, Window& window) {
  get(window, {rank, place, target_count, target_type}, Buffer::checked(data, count, type));
}

void MPI_Rget(void* data, int count, MPI_Datatype type, int rank, MPI_Aint place, int target_count,
              MPI_Datatype target_type, Window& window, MPI_Request& request) {
  get(window, {rank, place, target_count, target_type}, Buffer::checked(data, count, type),
      &request);
}

void MPI_Accumulate(const void* data, int count, MPI_Datatype type, int rank, MPI_Aint place,
                    int target_count, MPI_Datatype target_type, MPI_Op op, Window& window) {
  accumulate(window, {rank, place, target_count, target_type}, Buffer::checked(data, count, type),
             op);
}

void MPI_Raccumulate(const void* data, int count, MPI_Datatype type, int rank, MPI_Aint place,
                     int target_count, MPI_Datatype target_type, MPI_Op op, Window& window,
                     MPI_Request& request) {
  accumulate(window, {rank, place, target_count, target_type}, Buffer::checked(data, count, type),
             op, &request);
}

void MPI_Get_accumulate(const void* data, int count, MPI_Datatype type, void* result,
                        int result_count, MPI_Datatype result_type, int rank, MPI_Aint place,
                        int target_count, MPI_Datatype target_type, MPI_Op op, Window& window) {
  get_accumulate(window, {rank, place, target_count, target_type}, data, count, type,
                 Buffer::checked(result, result_count, result_type), op);
}

void MPI_Rget_accumulate(const void* data, int count, MPI_Datatype type, void* result,
                         int result_count, MPI_Datatype result_type, int rank, MPI_Aint place,
                         int target_count, MPI_Datatype target_type, MPI_Op op, Window& window,
                         MPI_Request& request) {
  get_accumulate(window, {rank, place, target_count, target_type}, data, count, type,
                 Buffer::checked(result, result_count, result_type), op, &request);
}

void MPI_Fetch_and_op(const void* data, void* result, MPI_Datatype type, int rank, MPI_Aint place,
                      MPI_Op op, Window& window) {
  if (rank == MPI_PROC_NULL) return;
  get_accumulate(window, {rank, place, 1, type}, data, 1, type, Buffer::checked(result, 1, type),
                 op);
}

void MPI_Compare_and_swap(const void* data, const void* expected, void* result,
                          const Datatype& type, int rank, MPI_Aint place, Window& window) {
  if (rank == MPI_PROC_NULL) return;
  if (!type.predefined() || (!find_kernel(MPI_BOR, type) && type.family != Family::logical)) {
    fail(MPI_ERR_TYPE, "only integers, logicals and bytes can be compared and swapped");
  }
  char both[2 * sizeof(__int128_t)];
  Buffer::checked(data, 1, type).pack(both);
  Buffer::checked(expected, 1, type).pack(both + type.size);
  const Buffer operand{both, 2, &type}, old = Buffer::checked(result, 1, type);
  start(window, {rank, place, 1, type.handle},
        {MPI_REPLACE, true, &operand, &old, Order::Action::compare_and_swap});
}

}  // namespace api
}  // namespace weft::mpi

#include "entries/one_sided/access.inc"
