// The system calls that the node kernel has besides Linux's.
#pragma once

namespace weft::kernel {

enum Call : long {
  // For a blind-dma node. See messaging/dma_port.hpp.
  dma_send = 2000,
  dma_attach,
  dma_add_to_group,
  dma_open_window,
  dma_resume,

  abort_machine,  ///< status
  fail,           ///< explanation, its length
  end_signal_handler,
};

}  // namespace weft::kernel
