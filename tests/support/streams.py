#!/usr/bin/env python3
"""A server and a client that put a forwarded port through its paces.

serve ADDRESS PORT: echoes, or after the line "flood" sends for ever.
check PORT MEGABYTES: prints one "name: figure" a line, and fails if a byte is wrong.
"""

import hashlib
import os
import socket
import socketserver
import statistics
import sys
import threading
import time

BLOCK = os.urandom(1 << 20)


class Echo(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            while data := self.request.recv(1 << 18):
                while data == b"flood\n":
                    self.request.sendall(BLOCK)
                self.request.sendall(data)
        except OSError:
            pass


def serve(address: str, port: int) -> None:
    class Server(socketserver.ThreadingTCPServer):
        address_family = socket.AF_INET6 if ":" in address else socket.AF_INET
        allow_reuse_address = daemon_threads = True
        request_queue_size = 1024

    Server((address, port), Echo).serve_forever()


def connect(port: int) -> socket.socket:
    connection = socket.create_connection(("127.0.0.1", port), timeout=60)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def round_trip_ms(port: int) -> float:
    times = []
    with connect(port) as connection:
        for _ in range(300):
            started = time.perf_counter()
            connection.sendall(b"x")
            assert connection.recv(1) == b"x"
            times.append(time.perf_counter() - started)
    return statistics.median(times) * 1000


def download_speed(port: int, megabytes: int) -> float:
    with connect(port) as connection:
        connection.sendall(b"flood\n")
        started, left, space = time.perf_counter(), megabytes * 10**6, bytearray(1 << 20)
        while left > 0:
            got = connection.recv_into(space)
            assert got
            left -= got
        return megabytes / (time.perf_counter() - started)


def echo_is_whole(port: int) -> bool:
    """The client closes its half first, and must still get every byte."""
    def send() -> None:
        for _ in range(16):
            connection.sendall(BLOCK)
        connection.shutdown(socket.SHUT_WR)

    with connect(port) as connection:
        threading.Thread(target=send).start()
        return hashlib.sha1(connection.makefile("rb").read()).digest() == hashlib.sha1(BLOCK * 16).digest()


def answered_at_once(port: int, count: int) -> int:
    connections = [connect(port) for _ in range(count)]
    for number, connection in enumerate(connections):
        connection.sendall(b"%03d" % number)
    return sum(connection.recv(3) == b"%03d" % number for number, connection in enumerate(connections))


def check(port: int, megabytes: int) -> None:
    assert echo_is_whole(port)
    print(f"MB/s: {download_speed(port, megabytes):.0f}")
    print(f"round trip in ms: {round_trip_ms(port):.2f}")
    print(f"connections at once: {answered_at_once(port, 200)}")
    with connect(port) as stalled:
        stalled.sendall(b"flood\n")
        time.sleep(0.5)
        print(f"round trip beside a stalled connection in ms: {round_trip_ms(port):.2f}")


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        serve(sys.argv[2], int(sys.argv[3]))
    else:
        check(int(sys.argv[2]), int(sys.argv[3]))
