weft_node_programs(bare_examples SOURCES dma-driver.c boot-rom.c OPTIONS --bare)
weft_node_programs(booted_examples SOURCES worm.c squares.c OPTIONS --bare -Wl,--defsym=CODE_AT=0x14000)
weft_node_programs(kernel_example SOURCES kernel.c OPTIONS --kernel)
weft_node_programs(firmware_example SOURCES fetch-add-firmware.c OPTIONS --firmware)
weft_node_programs(firmware_example_program SOURCES fetch-add.c)

add_custom_target(system_examples)
add_dependencies(system_examples bare_examples booted_examples kernel_example firmware_example firmware_example_program)
