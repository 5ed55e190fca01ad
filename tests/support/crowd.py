#!/usr/bin/env python3
"""A server that greets and never closes, and more clients than a channel carries. Usage: crowd.py serve|check PORT"""
import resource
import socket
import sys

ADDRESS, CLIENTS = ("127.0.0.1", int(sys.argv[2])), 700
resource.setrlimit(resource.RLIMIT_NOFILE, (4096, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
kept = []


def is_greeted(stays: bool) -> bool:
    client = socket.create_connection(ADDRESS, timeout=20)
    greeting = client.recv(1)
    if stays:
        kept.append(client)
    else:
        client.close()
    return greeting == b"!"


if sys.argv[1] == "serve":
    server = socket.create_server(ADDRESS)
    open("hoarding", "w").close()
    while True:
        kept.append(server.accept()[0])
        kept[-1].send(b"!")
print("answered after others had gone:", sum(is_greeted(False) for _ in range(CLIENTS)))
print("answered while all stay:", sum(is_greeted(True) for _ in range(CLIENTS)))
