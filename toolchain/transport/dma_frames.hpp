// The DMA engines as a transport uses them, with one frame to a buffer. The firmware does these
// things itself; a program on a blind-dma node asks the kernel to.
#pragma once

#include <cstddef>
#include <cstdint>

#include "transport/frame.hpp"

namespace weft::transport::dma_frames {

inline constexpr std::size_t buffer_bytes = 8 + most_frame_bytes;

/// Gives the engine `count` buffers that lie one after another. Returns the depth of its queues.
std::uint32_t attach(unsigned rail, char* buffers, std::size_t count);
/// `command` is a weft_dma_command. The lane's queue has room.
void send(unsigned rail, std::uint64_t destination, const void* frame, std::uint64_t command);
/// The register WEFT_DMA_SENT.
std::uint64_t sent(unsigned rail);
/// Gives back a buffer, unless it is null, and takes a completion.
std::uint64_t exchange(unsigned rail, const void* used);

}  // namespace weft::transport::dma_frames
