#!/usr/bin/env python3
"""A resolver, a web server and a company proxy in one, which writes down all that reaches it.

Every name under .test, and GitHub's, resolves to this container. Usage: mock_internet.py LOG [PEM]
"""
import http.server
import select
import socket
import socketserver
import ssl
import sys
import threading

ADDRESS = socket.gethostbyname(socket.gethostname())
CHUNK = bytes(1 << 20)


def note(*words):
    with open(sys.argv[1], "a") as log:
        print(*words, file=log)


class Resolver(socketserver.BaseRequestHandler):
    def handle(self):
        query, connection = self.request
        labels, at = [], 12
        while query[at]:
            labels.append(query[at + 1:at + 1 + query[at]].decode())
            at += query[at] + 1
        note("dns", ".".join(labels))
        known = query[at + 2] == 1 and (labels[-1] == "test" or "github" in labels)
        answer = b"\xc0\x0c\0\1\0\1\0\0\0\1\0\4" + socket.inet_aton(ADDRESS) if known else b""
        header = query[:2] + b"\x81\x80\0\1\0" + bytes([known]) + bytes(4)
        connection.sendto(header + query[12:at + 5] + answer, self.client_address)


class Datagrams(socketserver.BaseRequestHandler):
    def handle(self):
        note("udp")


class Web(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def setup(self):
        note("tcp", self.server.server_address[1])
        super().setup()

    def do_GET(self):
        headers = [f"{name}={self.headers[name]}" for name in ("authorization", "x-api-key", "proxy-authorization")]
        note("get", self.headers["host"], self.path, *headers)
        if self.path == "/hold":
            threading.Event().wait(600)
        megabytes = int(self.path[5:]) if self.path.startswith("/big/") else 0
        self.send_response(200)
        self.send_header("Content-Length", str(megabytes << 20 or 6))
        self.end_headers()
        for chunk in [CHUNK] * megabytes or [b"served"]:
            self.wfile.write(chunk)

    def do_CONNECT(self):
        note("connect", self.path, self.headers["proxy-authorization"])
        with socket.create_connection(("127.0.0.1", int(self.path.rsplit(":", 1)[1]))) as origin:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {origin: self.connection, self.connection: origin}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                other[source].sendall(data)
        self.close_connection = True

    def log_message(self, *_):
        pass


class Banner(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"SSH-2.0-mock\r\n")
        note("ssh", self.rfile.readline().decode().strip())


servers = [socketserver.ThreadingUDPServer(("", 53), Resolver), socketserver.ThreadingUDPServer(("", 9999), Datagrams),
           socketserver.ThreadingTCPServer(("", 22), Banner)]
servers += [http.server.ThreadingHTTPServer(("", port), Web) for port in (80, 8080, 443)]
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(sys.argv[2])
servers[-1].socket = context.wrap_socket(servers[-1].socket, server_side=True, do_handshake_on_connect=False)
for server in servers:
    threading.Thread(target=server.serve_forever).start()
print(ADDRESS, flush=True)
