# Buffer deadlock: four full buffers, each with a packet that needs the next buffer.
#
#   weft traffic -m configs/examples/buffer-deadlock.yaml --load 0.5
#
# buffer-deadlock-cured.yaml is the same network with the cure.
topology: ring:4
network:
  switching: store-and-forward
  routing: one-way
  virtual_channels: 1
  buffer_flits: 8
  packet_flits: 8
  allow_deadlock: true
