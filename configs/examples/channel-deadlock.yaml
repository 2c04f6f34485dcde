# Channel deadlock: four worms go round a square, each holding the channel that the next one needs.
#
#   weft traffic -m configs/examples/channel-deadlock.yaml --load 0.5
#
# channel-deadlock-cured.yaml is the same network with the cure.
topology: ring:4
network:
  switching: wormhole
  routing: one-way
  virtual_channels: 1
  buffer_flits: 2
  packet_flits: 16
  allow_deadlock: true
