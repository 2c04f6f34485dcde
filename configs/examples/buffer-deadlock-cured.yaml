# A second virtual channel, for packets that cross the ring's dateline, breaks the cycle. Under this
# load, the network is only saturated.
#
#   weft traffic -m configs/examples/buffer-deadlock-cured.yaml --load 0.5
extends: buffer-deadlock.yaml
network:
  virtual_channels: 2
  allow_deadlock: false
