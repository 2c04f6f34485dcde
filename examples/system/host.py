#!/usr/bin/env python3
"""Boots a node over its host link, and has it square some numbers.

    weft run --bare -n 1 --host-link 7000 ./boot-rom &
    python3 host.py 7000 squares.bin 3 12
"""
import socket
import struct
import sys

REQUEST, REPLY, ERROR, CLOSE = range(4)
BOOT_WORD, BOOT_STARTED = 1, 2  # As in boot.h.


class Link:
    """Trades the packets of link.h, which are pairs of words."""

    def __init__(self, port: int) -> None:
        connection = socket.create_connection(("127.0.0.1", port))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream = connection.makefile("rwb")

    def send_frame(self, kind: int, content: bytes) -> None:
        self.stream.write(struct.pack("<II", kind, len(content)) + content)
        self.stream.flush()

    def send(self, head: int, body: int) -> None:
        self.send_frame(REQUEST, struct.pack("<QQ", head, body))

    def receive(self) -> tuple[int, ...]:
        kind, length = struct.unpack("<II", self.stream.read(8))
        content = self.stream.read(length)
        if kind == ERROR:
            sys.exit(content.decode())
        return struct.unpack("<QQ", content)


def boot(link: Link, code: bytes) -> None:
    words = (len(code) + 7) // 8
    for word, (body,) in enumerate(struct.iter_unpack("<Q", code.ljust(8 * words, b"\0"))):
        link.send(words << 32 | word << 8 | BOOT_WORD, body)
    if link.receive()[0] != BOOT_STARTED:
        sys.exit("the node did not start")


def main() -> None:
    port, image, *numbers = sys.argv[1:]
    link = Link(int(port))
    with open(image, "rb") as file:
        boot(link, file.read())
    for number in numbers:
        link.send(0, int(number))
        print("{} squared is {}".format(*link.receive()))
    link.send(0, 0)
    link.send_frame(CLOSE, b"")


if __name__ == "__main__":
    main()
