# The network of the MasPar MP-1, under ordinary nodes: the real ones were 4-bit processors that all
# obeyed one stream of instructions. See docs/machines.md.
topology: torus8:8x8       # published: the X-Net joins each node to eight neighbours
node:
  clock: 12 MHz            # published: 83 ns
  interface: blind-dma     # estimate
network:
  switching: wormhole      # estimate
  clock: 12 MHz            # published
  flit_bytes: 4            # estimate
  link_cycles: 32          # published: a bit a cycle, or 23 GB/s over 16,384 nodes
  route_cycles: 1          # estimate
  packet_flits: 17         # estimate
rails:
  interfaces: shared       # neighbours talk over the X-Net, and all others through the router
  1:
    topology: clos:64      # published: the global router has three stages of crossbars
