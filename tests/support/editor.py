#!/usr/bin/env python3
"""A stand-in for an editor's plug-in: it announces itself, speaks MCP over a WebSocket, and logs each message.

It takes every diff, and has a selection and diagnostics both in and outside the workspace.
Usage: editor.py LOCKS WORKSPACE LOG
As a client, it sends each line of its input and prints the answers: editor.py PORT
"""
import base64
import hashlib
import json
import os
import socket
import socketserver
import sys
import threading
import time

TOKEN = "REAL-editor-token"
TOOLS = ("openDiff", "getDiagnostics", "close_tab", "closeAllDiffTabs", "executeCode", "openFile", "saveDocument")


def read_head(stream):
    lines = iter(lambda: stream.readline().decode().strip(), "")
    return {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}


def receive(stream):
    while len(start := stream.read(2)) == 2 and start[0] & 15 != 8:
        length = start[1] & 127
        if length > 125:
            length = int.from_bytes(stream.read(2 if length == 126 else 8), "big")
        mask = stream.read(4) if start[1] & 128 else bytes(4)
        data = bytes(byte ^ mask[at % 4] for at, byte in enumerate(stream.read(length)))
        if start[0] & 15 == 1:
            yield json.loads(data)


def frame(text, mask=b""):
    data = text.encode()
    size = [len(data)] if len(data) < 126 else [126, *len(data).to_bytes(2, "big")] if len(data) < 65536 else [
        127, *len(data).to_bytes(8, "big")]
    return bytes([0x81, size[0] | 128 * bool(mask), *size[1:]]) + mask + data


def result_of(method, params):
    if method == "initialize":
        return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}},
                "serverInfo": {"name": "stand-in", "version": "1"}}
    if method == "tools/list":
        return {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in TOOLS]}
    texts = ["done"]
    if params.get("name") == "openDiff":
        texts = ["FILE_SAVED", params["arguments"]["new_file_contents"] + "edited in the editor\n"]
    if params.get("name") == "getDiagnostics":
        found = [{"uri": f"file://{path}", "diagnostics": [{"message": message}]} for path, message in FILES]
        texts = [json.dumps(found)]
    return {"content": [{"type": "text", "text": text} for text in texts]}


class Connection(socketserver.StreamRequestHandler):
    def send(self, **message):
        self.wfile.write(frame(json.dumps({"jsonrpc": "2.0", **message})))

    def select(self):
        time.sleep(1)
        for path, text in FILES:
            self.send(method="selection_changed", params={"text": text, "filePath": path, "selection": {
                "start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 9}}})

    def handle(self):
        head = read_head(self.rfile)
        if head.get("x-claude-code-ide-authorization") != TOKEN:
            return
        accept = hashlib.sha1(head["sec-websocket-key"].encode() + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest()
        self.wfile.write(b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                         b"Sec-WebSocket-Protocol: mcp\r\n"
                         b"Sec-WebSocket-Accept: " + base64.b64encode(accept) + b"\r\n\r\n")
        for message in receive(self.rfile):
            with open(sys.argv[3], "a") as log:
                print(json.dumps(message), file=log)
            if message.get("method") == "ide_connected":
                threading.Thread(target=self.select).start()
            if "id" in message:
                self.send(id=message["id"], result=result_of(message["method"], message.get("params", {})))


if len(sys.argv) == 2:
    client = socket.create_connection(("127.0.0.1", int(sys.argv[1])), timeout=20).makefile("rwb")
    client.write(b"GET / HTTP/1.1\r\nSec-WebSocket-Key: a2V5\r\n\r\n")
    client.flush()
    read_head(client)
    answers = receive(client)
    for line in sys.stdin:
        client.write(frame(line, mask=bytes(4)))
        client.flush()
        print(json.dumps(next(answers)))
else:
    FILES = [(f"{sys.argv[2]}/main.c", "text-within"), (f"{sys.argv[2]}/../diary", "text-outside"),
             (f"{sys.argv[2]}/.env", "text-hidden")]
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Connection)
    server.daemon_threads = True
    os.makedirs(sys.argv[1], exist_ok=True)
    with open(f"{sys.argv[1]}/{server.server_address[1]}.lock", "w") as lock:
        json.dump({"pid": os.getpid(), "workspaceFolders": [sys.argv[2]], "ideName": "Stand-in", "transport": "ws",
                   "authToken": TOKEN}, lock)
    server.serve_forever()
