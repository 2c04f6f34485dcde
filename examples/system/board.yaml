# A small board for the worm to map, with a double link, a loop and spare ports.
topology: wired
links:
  - 0.2 - 3.0
  - 0.3 - 1.1
  - 3.1 - 4.2
  - 3.2 - 4.3
  - 4.0 - 1.0
  - 1.3 - 2.2
  - 2.0 - 2.1
node:
  memory: 64 KiB
