// The target's side of one-sided communication.
#include "mpi/datatype/reduction.hpp"
#include "mpi/one_sided/window.hpp"

namespace weft::mpi {
namespace {

using Action = Order::Action;

Background reply(Envelope to, int error, const char* data, std::size_t bytes,
                 Array<char> /*keeps the data*/) {
  messaging::Request wire;
  post(wire, Operation::send, to, data, bytes, static_cast<std::uint64_t>(error));
  co_await Completion(wire);
}

void grant_locks(Window& window) {
  for (; window.lock_queue_served < window.lock_queue.size(); ++window.lock_queue_served) {
    const Window::LockRequest next = window.lock_queue[window.lock_queue_served];
    if (window.lock_holders > 0 && (next.exclusive || window.locked_exclusively)) break;
    ++window.lock_holders;
    window.locked_exclusively = next.exclusive;
    signal(window.envelope(next.rank, Channel::grant));
  }
  if (2 * window.lock_queue_served < window.lock_queue.size()) return;
  window.lock_queue.erase_first(std::exchange(window.lock_queue_served, 0));
}

/// The memory that an order names.
struct Region {
  MPI_Aint start;  ///< From the window's base.
  std::span<const Segment> segments;
  char* base;

  char* at(const Segment& segment) const { return base + start + segment.offset; }

  bool lies_in(const Window& window) const {
    return std::ranges::all_of(segments, [&](const Segment& segment) {
      const MPI_Aint begin = start + segment.offset, end = start + segment.end();
      return window.flavour == MPI_WIN_FLAVOR_DYNAMIC ? window.attached.covers(begin, end)
                                                      : begin >= 0 && end <= window.size;
    });
  }

  Array<char> read() const {
    Array<char> data;
    for (const Segment& segment : segments)
      copy_bytes(data.extend(segment.bytes), at(segment), segment.bytes);
    return data;
  }

  void write(const char* data) const {
    for (const Segment& segment : segments)
      copy_bytes(at(segment), std::exchange(data, data + segment.bytes), segment.bytes);
  }
};

/// Returns the data as it was, if that had to be read. This never waits, and so is atomic.
Array<char> update(const Order& order, const Region& region, char* data) {
  if (!order.fetches && order.op != MPI_REPLACE && region.segments.size() == 1) {
    char* place = region.at(region.segments[0]);
    find_kernel(order.op, predefined_type(order.element))(place, data, place, order.bytes);
    return {};
  }
  Array<char> old = order.fetches || order.op != MPI_REPLACE ? region.read() : Array<char>();
  if (order.op == MPI_NO_OP) return old;
  if (order.action == Action::compare_and_swap &&
      std::memcmp(old.data(), data + order.bytes, order.bytes) != 0)
    return old;
  if (order.op != MPI_REPLACE)
    find_kernel(order.op, predefined_type(order.element))(old.data(), data, data, order.bytes);
  region.write(data);
  return old;
}

/// The server does not wait for it, so an origin that is slow to send the bodies delays no other.
Background carry_out(Window& window, Order order, int origin) {
  const Envelope bodies = window.envelope(origin, Channel::body),
                 replies = window.reply_envelope(origin, order);
  const bool single = order.segment_count == 1;
  const Array<Segment> list(single ? 0 : order.segment_count);
  if (!single)
    co_await Transfer(Operation::receive, bodies, list.data(), list.size() * sizeof(Segment));
  const Region region{order.displacement * window.unit,
                      {single ? &order.segment : list.data(), order.segment_count},
                      window.base};
  const bool valid = region.lies_in(window);

  // A plain put or get of one segment needs no copy.
  const bool plain = valid && single && order.element == MPI_DATATYPE_NULL;
  const bool straight_in = plain && !order.holds_data();
  const Array<char> body(order.holds_data() || straight_in ? 0 : order.bytes);
  char* data = order.holds_data() ? order.data
               : straight_in      ? region.at(order.segment)
                                  : body.data();
  if (!order.holds_data()) co_await Transfer(Operation::receive, bodies, data, order.bytes);

  if (!valid) {
    reply(replies, MPI_ERR_RMA_RANGE, nullptr, 0, {});
  } else if (plain && order.fetches) {
    reply(replies, MPI_SUCCESS, region.at(order.segment), order.bytes, {});
  } else {
    Array<char> old = update(order, region, data);
    const char* result = old.data();
    reply(replies, MPI_SUCCESS, result, order.fetches ? order.bytes : 0, std::move(old));
  }
}

}  // namespace

Background signal(Envelope to) { co_await Transfer(Operation::send, to, nullptr, 0); }

Task serve(Window& window) {
  const Envelope anyone =
      Envelope::from(*window.comm, MPI_ANY_SOURCE, static_cast<int>(Channel::order));
  for (Order order;;) {
    post(window.next_order, Operation::receive, anyone, &order, sizeof order);
    co_await Completion(window.next_order);
    if (window.next_order.outcome == messaging::Outcome::cancelled) co_return;
    const int origin = Label::rank(window.next_order.label);
    if (order.action == Action::access || order.action == Action::compare_and_swap) {
      carry_out(window, order, origin);
      continue;
    }
    if (order.action == Action::unlock) {
      --window.lock_holders;
      signal(window.envelope(origin, Channel::grant));
    } else {
      window.lock_queue.push_back({origin, order.action == Action::lock_exclusive});
    }
    grant_locks(window);
  }
}

}  // namespace weft::mpi
