# The machine that weft uses when given no other: a 16-node hypercube with blind DMA and wormhole
# switching. Every key has its built-in default; `weft config` shows them all.
