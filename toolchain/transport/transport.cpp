// Set-up, the loop that serves the rails, and timers.
#include "transport/transport.hpp"

#include <algorithm>
#include <utility>

namespace weft::transport {
namespace {

using messaging::Pool;

Pool& own_pool(const Pool& pool) {
  return Pool::create(pool.buffers_begin(),
                      static_cast<std::size_t>(pool.buffers_end() - pool.buffers_begin()));
}

std::uint32_t setting(weft_register offset) {
  return static_cast<std::uint32_t>(weft_read(offset));
}

}  // namespace

Policy Policy::of_machine() {
  const std::uint64_t kind = weft_read(WEFT_TRANSPORT);
  return {.has_streams = kind != WEFT_TCP,
          .is_multihomed = kind != WEFT_TCP,
          .uses_all_rails = kind == WEFT_CMT || kind == WEFT_CMC,
          .announces_chunks = kind == WEFT_CMC,
          .remedies = weft_read(WEFT_REMEDIES)};
}

Transport::Transport(Pool& pool)
    : pool_(own_pool(pool)),
      policy_(Policy::of_machine()),
      streams_(setting(WEFT_STREAMS)),
      retries_(setting(WEFT_RETRIES)),
      path_retries_(setting(WEFT_PATH_RETRIES)),
      least_timeout_(std::max<std::uint64_t>(weft_read(WEFT_LEAST_TIMEOUT), 1)),
      most_timeout_(std::max<std::uint64_t>(weft_read(WEFT_MOST_TIMEOUT), least_timeout_)),
      rails_(policy_.is_multihomed ? setting(WEFT_INTERFACES) : 1) {
  // A third of the pool is for chunks, however their sizes come, and the rest for ports and peers.
  most_units_ = pool_.sure_units() / 6;
  const std::size_t slots =
      std::clamp<std::size_t>(most_units_ / Pool::units(most_frame_bytes) / rails_, 1, 8);
  for (unsigned rail = 0; rail < rails_; ++rail) {
    ports_[rail] = &pool_.make<Port>(pool_, rail, static_cast<std::uint32_t>(slots));
    chunk_bytes_ = std::min(chunk_bytes_, ports_[rail]->frame_bytes() - sizeof(Header));
  }
  while (bucket_mask_ < std::min(setting(WEFT_NODES) / 2, 255U))
    bucket_mask_ = 2 * bucket_mask_ + 1;
  buckets_ = static_cast<Association**>(pool_.carve((bucket_mask_ + 1) * sizeof(void*)));
  weft_write(WEFT_TRANSPORT_COUNTS, reinterpret_cast<std::uint64_t>(&counts_));
}

Association& Transport::association_with(std::int32_t peer) {
  Association*& bucket =
      buckets_[(static_cast<std::uint32_t>(peer) * 0x9e3779b1U >> 12) & bucket_mask_];
  for (Association* known = bucket; known != nullptr; known = known->next_in_bucket) {
    if (known->peer == peer) return *known;
  }
  Association& association = pool_.make<Association>();
  association.next_in_bucket = std::exchange(bucket, &association);
  association.peer = peer;
  counts_.connection_ends += peer == static_cast<std::int32_t>(weft_read(WEFT_NODE)) ? 2 : 1;
  const bool by_link = (peer & WEFT_KIND_MASK) == WEFT_TO_LINK;
  association.rails = static_cast<std::uint8_t>(by_link ? 1 : rails_);
  association.paths = static_cast<Path*>(pool_.carve(association.rails * sizeof(Path)));
  for (unsigned rail = 0; rail < association.rails; ++rail)
    new (&association.paths[rail]) Path{.timeout = bounded(2 * least_timeout_)};
  if (policy_.has_streams) {
    association.stream_ends =
        static_cast<std::uint32_t*>(pool_.carve(2 * sizeof(std::uint32_t) * streams_));
  }
  return association;
}

Chunk& Transport::make_chunk(std::size_t bytes, std::size_t& units) {
  static_assert(sizeof(Chunk) + most_fragment_bytes <= Pool::largest_block);
  Chunk& chunk = *new (pool_.take(sizeof(Chunk) + bytes)) Chunk;
  chunk.header.bytes = static_cast<std::uint16_t>(bytes);
  units += Pool::units(chunk.block_bytes());
  return chunk;
}

void Transport::free_chunk(Chunk& chunk, std::size_t& units) {
  units -= Pool::units(chunk.block_bytes());
  pool_.give_back(&chunk, chunk.block_bytes());
}

void Transport::set_group(const std::int32_t* /*nodes*/, std::size_t /*count*/) {
  messaging::fail("a transport carries no multicast");
}

int Transport::open_window(Request& request) { return windows_.open(request); }

void Transport::poll() {
  serve();
  deliver(true);
  update_fullness();
}

void Transport::wait(std::uint64_t conditions) {
  // A receive may have been posted for a message that was held back.
  if (deliver(true) || update_fullness()) return;
  const bool has_deadline = (conditions & WEFT_ON_ALARM) != 0;
  messaging::sleep_until(conditions | await(has_deadline ? callers_deadline_ : never));
  serve();
  update_fullness();
}

std::uint64_t Transport::await(std::uint64_t deadline) {
  weft_write(WEFT_ALARM, std::min(deadline, next_deadline_));
  std::uint64_t conditions = WEFT_ON_ALARM;
  for (unsigned rail = 0; rail < rails_; ++rail) conditions |= ports_[rail]->interest();
  return conditions;
}

void Transport::serve() {
  // The limit keeps one rail from holding up the others, and the sending.
  constexpr int most_frames = 16;
  const std::uint64_t conditions = weft_read(WEFT_CONDITIONS);
  for (unsigned rail = 0; rail < rails_; ++rail) {
    Port& port = *ports_[rail];
    port.retry();
    Port::Arrival arrival;
    bool more = port.has_arrivals(conditions);
    for (int frames = 0; more && frames < most_frames && port.receive(arrival, more); ++frames) {
      if (arrival.frame == nullptr) {
        ++counts_.bad_checksums;
      } else {
        take_frame(association_with(arrival.source), *arrival.frame, rail);
      }
    }
  }
  if (weft_clock() >= next_deadline_) {
    next_deadline_ = never;
    timed_.sift([this](Association& association) { return check_timers(association); });
  }
  ready_.sift([this](Association& association) { return transmit(association); });
  if (delivery_ != Delivery::hold) deliver(false);
}

void Transport::set_timer(Association& association, std::uint64_t& timer, std::uint64_t delay) {
  timer = weft_clock() + delay;
  next_deadline_ = std::min(next_deadline_, timer);
  timed_.add(association);
}

// Time-outs on all rails count against the peer, so they lengthen the wait on all. Otherwise a peer
// that is only slow would be given up much sooner on several rails than on one.
std::uint64_t Transport::timeout_on(const Association& association, const Path& path) const {
  return std::max(path.timeout, association.backoff);
}

// Returns whether any is still running.
bool Transport::check_timers(Association& association) {
  const std::uint64_t now = weft_clock();
  std::uint64_t next = never;
  const auto expires = [&](std::uint64_t& timer) {
    if (timer > now) {
      next = std::min(next, timer);
      return false;
    }
    timer = never;
    ready_.add(association);
    return true;
  };
  if (expires(association.ack_deadline)) association.ack_is_due = true;
  if (expires(association.probe_deadline)) {
    association.probe_is_due = true;
    note_silence(association, association.paths[0]);
  }
  for (unsigned rail = 0; rail < association.rails; ++rail) {
    if (expires(association.paths[rail].deadline)) time_out(association, rail);
  }
  next_deadline_ = std::min(next_deadline_, next);
  return next != never;
}

}  // namespace weft::transport
