# Workstations on two switched networks, after Gigabit and Fast Ethernet. No one machine is copied,
# so all figures are estimates. See docs/clusters.md.
topology: crossbar:8
node:
  clock: 1 GHz
  interface: blind-dma
  fifo:
    packet_words: 64
network:
  model: packet
  switching: cut-through
  clock: 125 MHz
  flit_bytes: 8
  link_cycles: 8           # 1 Gbit/s
  startup_cycles: 1250     # 10 us through the adapters and cables
  packet_flits: 138
  header_flits: 5
  buffer_flits: 2208       # 16 packets
rails:
  1:
    link_cycles: 80        # 100 Mbit/s
    startup_cycles: 5000   # 40 us
transport: tcp
