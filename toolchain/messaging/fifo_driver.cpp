#include "messaging/fifo_driver.hpp"

namespace weft::messaging {
namespace {

constexpr std::uint64_t arrivals = WEFT_ON_FIFO_REQUEST | WEFT_ON_FIFO_REPLY;
constexpr std::size_t most_packet_words = 64;

// The leading word of a request is its offset in bytes, the message's length, and a serial number.
constexpr unsigned length_shift = 16, serial_shift = 32;
// That of a reply is its offset in bytes, and a window.
constexpr unsigned window_shift = 56;

constexpr std::size_t words_for(std::size_t bytes) { return (bytes + 7) / 8; }
/// Those of a packet, after its leading one.
constexpr std::size_t words_in(std::uint64_t arrival) {
  return (arrival >> WEFT_LENGTH_SHIFT) / 8 - 1;
}

// These skip weft_read's and weft_write's compiler barrier, which would cost a load for each word.
volatile std::uint64_t& fifo(weft_register offset) {
  return *reinterpret_cast<volatile std::uint64_t*>(WEFT_DEVICE_BASE + offset);
}

void read_words(Word* to, std::size_t words) {
  for (const Word* end = to + words; to != end; ++to) *to = fifo(WEFT_FIFO_RECEIVE);
}

}  // namespace

FifoDriver::FifoDriver(Pool& pool)
    : pool_(pool), data_words_(weft_read(WEFT_PACKET_BYTES) / 8 - 1) {}

inline void FifoDriver::claim_room(Lane lane) {
  if (room_[lane] == 0) wait_for_room(lane);
  --room_[lane];
}

void FifoDriver::wait_for_room(Lane lane) {
  while ((room_[lane] =
              weft_read(lane == replies ? WEFT_FIFO_REPLY_ROOM : WEFT_FIFO_REQUEST_ROOM)) == 0) {
    wait(lane == replies ? WEFT_ON_FIFO_REPLY_ROOM : WEFT_ON_FIFO_REQUEST_ROOM);
  }
}

// The last word sent may take in a few bytes from beyond the data. They are always readable.
void FifoDriver::send(std::uint64_t destination, const void* header, const void* data,
                      std::size_t bytes) {
  const auto* next = static_cast<const Word*>(header);
  const Word* const header_end = next + header_bytes / 8;
  const auto next_word = [&] {
    if (next == header_end) [[unlikely]]
      next = static_cast<const Word*>(data);
    return *next++;
  };
  std::uint64_t lead = std::uint64_t{serial_++} << serial_shift | (header_bytes + bytes)
                                                                      << length_shift;
  fifo(WEFT_FIFO_DESTINATION) = destination;
  for (std::size_t left = words_for(header_bytes + bytes);;) {
    const std::size_t words = least(left, data_words_);
    claim_room(requests);
    fifo(WEFT_FIFO_SEND) = lead;
    for (std::size_t word = 1; word < words; ++word) fifo(WEFT_FIFO_SEND) = next_word();
    fifo(WEFT_FIFO_SEND_REQUEST) = next_word();
    if ((left -= words) == 0) break;
    lead += words * 8;
    if ((destination & WEFT_UNCOUNTED) == 0)
      fifo(WEFT_FIFO_DESTINATION) = destination |= WEFT_UNCOUNTED;
  }
}

void FifoDriver::set_group(const std::int32_t* nodes, std::size_t count) {
  for (std::size_t member = 0; member < count; ++member)
    fifo(WEFT_FIFO_GROUP) = static_cast<std::uint32_t>(nodes[member]);
}

int FifoDriver::open_window(Request& request) { return windows_.open(request, most_windows); }

void FifoDriver::put(Request& request) {
  const auto* next = static_cast<const Word*>(request.data);
  std::uint64_t lead = request.remote << window_shift;
  fifo(WEFT_FIFO_DESTINATION) = static_cast<std::uint32_t>(request.peer) | WEFT_UNCOUNTED;
  for (std::size_t left = words_for(request.progress), words = 0; left != 0;
       left -= words, lead += words * 8) {
    words = least(left, data_words_);
    claim_room(replies);
    fifo(WEFT_FIFO_SEND) = lead;
    for (const Word* last = next + words - 1; next != last;) fifo(WEFT_FIFO_SEND) = *next++;
    fifo(WEFT_FIFO_SEND_REPLY) = *next++;
  }
  handlers_->transfer_done(request);
}

void FifoDriver::poll() {
  // The limit keeps a stream of messages from holding the program here for good.
  for (int packets = 0; packets < 256 && receive_packet() != Received::nothing; ++packets) {
  }
}

void FifoDriver::wait(std::uint64_t conditions) {
  sleep_until(arrivals | conditions);
  while (receive_packet() == Received::part) {
  }
}

// Packets may be only a few words long, so this loop sets the bandwidth of long messages.
inline void FifoDriver::receive_run(std::uint64_t& arrival, std::uint64_t& lead) {
  Request& request = *windows_[lead >> window_shift];
  const std::uint64_t alike = arrival, first_lead = lead >> window_shift << window_shift;
  const std::size_t words = words_in(arrival), bytes = words * 8;
  const std::size_t last_offset = least(request.bytes, request.length) - bytes;
  char* const data = static_cast<char*>(request.data);
  std::size_t missing = request.progress;
  while (arrival == alike && missing > bytes && lead - first_lead <= last_offset) {
    read_words(reinterpret_cast<Word*>(data + (lead - first_lead)), words);
    missing -= bytes;
    if ((arrival = fifo(WEFT_FIFO_NEXT)) != 0) lead = fifo(WEFT_FIFO_RECEIVE);
  }
  request.progress = missing;
}

FifoDriver::Received FifoDriver::receive_packet() {
  std::uint64_t arrival = fifo(WEFT_FIFO_NEXT);
  if (arrival == 0) return Received::nothing;
  std::uint64_t lead = fifo(WEFT_FIFO_RECEIVE);
  if ((arrival & WEFT_IS_REPLY) != 0) {
    receive_run(arrival, lead);
    if (arrival == 0) return Received::nothing;
  }
  const std::size_t words = words_in(arrival);
  if ((arrival & WEFT_IS_REPLY) != 0) return receive_in_window(lead, words);

  const std::size_t length = static_cast<std::uint16_t>(lead >> length_shift);
  if (length > words * 8) return receive_part(source_of(arrival), lead, words);
  Word message[most_packet_words];
  read_words(message, words);
  handlers_->message_arrived(source_of(arrival), message, length);
  return Received::whole;
}

FifoDriver::Received FifoDriver::receive_in_window(std::uint64_t lead, std::size_t words) {
  Request*& owner = windows_[lead >> window_shift];
  Request& request = *owner;
  const std::size_t offset = lead & ((std::uint64_t{1} << window_shift) - 1);
  const std::size_t bytes = least(words * 8, least(request.bytes, request.length) - offset);
  auto* to = reinterpret_cast<Word*>(static_cast<char*>(request.data) + offset);
  read_words(to, bytes / 8);
  if (bytes % 8 != 0) {
    const Word last = fifo(WEFT_FIFO_RECEIVE);
    copy(to + bytes / 8, &last, bytes % 8);
  }
  if ((request.progress -= bytes) != 0) return Received::part;
  owner = nullptr;
  handlers_->transfer_done(request);
  return Received::whole;
}

FifoDriver::Received FifoDriver::receive_part(std::int32_t source, std::uint64_t lead,
                                              std::size_t words) {
  const std::size_t length = static_cast<std::uint16_t>(lead >> length_shift);
  const std::size_t block_bytes = sizeof(Assembly) + words_for(length) * 8;
  const std::uint64_t key = lead >> serial_shift << 32 | static_cast<std::uint32_t>(source);
  Assembly** link = &assemblies_[key % buckets];
  while (*link != nullptr && (*link)->key != key) link = &(*link)->next;
  if (*link == nullptr)
    *link = new (pool_.take(block_bytes)) Assembly{nullptr, key, words_for(length)};

  Assembly& assembly = **link;
  auto* message = reinterpret_cast<Word*>(&assembly + 1);
  read_words(message + static_cast<std::uint16_t>(lead) / 8, words);
  if ((assembly.missing -= words) != 0) return Received::part;
  *link = assembly.next;
  handlers_->message_arrived(source, message, length);
  pool_.give_back(&assembly, block_bytes);
  return Received::whole;
}

}  // namespace weft::messaging
