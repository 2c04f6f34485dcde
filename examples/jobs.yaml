# Jobs for 'weft jobs'. Programs are found beside this file, so copy it to where they are built.
strategy: best
jobs:
  - {name: ring, program: ring, args: [200], nodes: 8}
  - {name: ping-pong, program: ping-pong, nodes: 2, arrival: 1 ms}
  - {name: hello, program: hello, nodes: 4, arrival: 2 ms}
  - {name: everyone, program: ring, args: [20], nodes: 16, arrival: 3 ms}
