#include "transport/dma_frames.hpp"

#include <weft/hardware.h>

namespace weft::transport::dma_frames {
namespace {

unsigned on(unsigned rail, weft_register offset) { return offset + rail * WEFT_DEVICE_PAGE; }

void give(unsigned rail, const void* buffer) {
  weft_write(on(rail, WEFT_DMA_GIVE_BUFFER), reinterpret_cast<std::uint64_t>(buffer));
}

}  // namespace

std::uint32_t attach(unsigned rail, char* buffers, std::size_t count) {
  weft_write(on(rail, WEFT_DMA_BUFFER_BYTES), buffer_bytes);
  for (std::size_t index = 0; index < count; ++index) give(rail, buffers + index * buffer_bytes);
  return static_cast<std::uint32_t>(weft_read(on(rail, WEFT_DMA_QUEUE_DEPTH)));
}

void send(unsigned rail, std::uint64_t destination, const void* frame, std::uint64_t command) {
  weft_write(on(rail, WEFT_DMA_DESTINATION), destination);
  weft_write(on(rail, WEFT_DMA_ADDRESS), reinterpret_cast<std::uint64_t>(frame));
  weft_write(on(rail, WEFT_DMA_SEND), command);
}

std::uint64_t sent(unsigned rail) { return weft_read(on(rail, WEFT_DMA_SENT)); }

std::uint64_t exchange(unsigned rail, const void* used) {
  if (used != nullptr) give(rail, used);
  return weft_read(on(rail, WEFT_DMA_COMPLETION));
}

}  // namespace weft::transport::dma_frames
