#!/usr/bin/env python3
"""A scripted model for Claude Code and OpenCode (/v1/messages), Codex (/v1/responses), Gemini CLI (/v1beta)
and the manual's example of an agent (/v1/chat/completions).

A prompt that holds <run>COMMAND</run> is answered with a call to the agent's shell tool. The tool's
output is answered with "The command said: OUTPUT". Every request is logged as one line of JSON.
"""

import argparse
import json
import os
import re
import ssl
import threading
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Iterator

Json = dict[str, Any]

RUN = re.compile(r"<run>(.*?)</run>", re.DOTALL)
LIFETIME_SECONDS = 1800  # so that a killed test run leaves no server for long


@dataclass
class Reply:
    text: str = ""
    command: str = ""


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex}"


def text_of(content: Any) -> str:
    """Both APIs give content as a string or as a list of parts."""
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content)
    return content or ""


def decide(turns: list[tuple[str, str]], has_shell: bool) -> Reply:
    """Answers the latest "prompt" that asks for a command, or the "output" that followed it."""
    for kind, text in reversed(turns):
        if kind == "output":
            return Reply(text=f"The command said: {text}")
        commands = RUN.findall(text)
        if commands and has_shell:
            return Reply(command=commands[-1])
    return Reply(text="Nothing to run.")


def claude_turns(request: Json) -> Iterator[tuple[str, str]]:
    for message in request["messages"]:
        if message["role"] != "user":
            continue
        content = message["content"]
        for part in content if isinstance(content, list) else [{"text": content}]:
            if part.get("type") == "tool_result":
                yield "output", text_of(part.get("content"))
            else:
                yield "prompt", part.get("text", "")


def claude_events(request: Json) -> Iterator[Json]:
    shells = [tool["name"] for tool in request.get("tools", []) if tool.get("name") in ("Bash", "bash")]
    reply = decide(list(claude_turns(request)), bool(shells))
    if reply.command:
        block = {"type": "tool_use", "id": new_id("toolu"), "name": shells[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": reply.command})}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": reply.text}
    usage = {"input_tokens": 1, "output_tokens": 1}
    yield {"type": "message_start", "message": {
        "id": new_id("msg"), "type": "message", "role": "assistant", "model": request["model"],
        "content": [], "stop_reason": None, "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "usage": usage,
           "delta": {"stop_reason": "tool_use" if reply.command else "end_turn"}}
    yield {"type": "message_stop"}


def codex_turns(request: Json) -> Iterator[tuple[str, str]]:
    for item in request["input"]:
        if item.get("type") == "function_call_output":
            yield "output", text_of(item["output"])
        elif item.get("role") == "user":
            yield "prompt", text_of(item["content"])


def codex_events(request: Json) -> Iterator[Json]:
    reply = decide(list(codex_turns(request)), has_shell=True)
    if reply.command:
        item: Json = {"type": "function_call", "call_id": new_id("call"), "name": "exec_command",
                      "arguments": json.dumps({"cmd": reply.command})}
    else:
        item = {"type": "message", "id": new_id("msg"), "role": "assistant",
                "content": [{"type": "output_text", "text": reply.text}]}
    response = {"id": new_id("resp")}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "output_index": 0, "item": item}
    yield {"type": "response.completed", "response": {**response, "usage": usage}}


def gemini_turns(request: Json) -> Iterator[tuple[str, str]]:
    for content in request["contents"]:
        for part in content["parts"] if content.get("role") == "user" else []:
            if "functionResponse" in part:
                yield "output", "\n".join(map(str, part["functionResponse"]["response"].values()))
            else:
                yield "prompt", part.get("text", "")


def gemini_events(request: Json) -> Iterator[Json]:
    names = [function["name"] for tool in request.get("tools", []) for function in tool.get("functionDeclarations", [])]
    reply = decide(list(gemini_turns(request)), "run_shell_command" in names)
    part: Json = {"text": reply.text}
    if reply.command:
        part = {"functionCall": {"name": "run_shell_command", "args": {"command": reply.command}}}
    yield {"candidates": [{"index": 0, "finishReason": "STOP", "content": {"role": "model", "parts": [part]}}],
           "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}}


def chat_events(request: Json) -> Iterator[Json]:
    kinds = {"user": "prompt", "tool": "output"}
    turns = [(kinds[turn["role"]], text_of(turn["content"])) for turn in request["messages"] if turn["role"] in kinds]
    reply = decide(turns, any(tool["function"]["name"] == "run_shell_command" for tool in request.get("tools", [])))
    delta: Json = {"role": "assistant", "content": reply.text}
    if reply.command:
        call = {"name": "run_shell_command", "arguments": json.dumps({"command": reply.command})}
        delta["tool_calls"] = [{"index": 0, "id": new_id("call"), "type": "function", "function": call}]
    yield {"id": new_id("chat"), "object": "chat.completion.chunk", "model": request["model"],
           "choices": [{"index": 0, "delta": delta, "finish_reason": "tool_calls" if reply.command else "stop"}]}


def as_server_sent(event: Json) -> str:
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


# Google's path has the model's name before a colon.
ROUTES = {"/v1/messages": claude_events, "/v1/responses": codex_events, "/v1/chat/completions": chat_events,
          "streamGenerateContent": gemini_events}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    log_path = os.devnull
    log_lock = threading.Lock()

    def answer(self) -> None:
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            body = json.loads(raw)
        except ValueError:
            body = None
        self.record(body)
        route = ROUTES.get(self.path.partition("?")[0].rpartition(":")[2])
        if route and body:
            self.send(200, "text/event-stream", "".join(map(as_server_sent, route(body))))
        elif "Upgrade" in self.headers:  # Codex then gives up on WebSockets at once, rather than retrying
            self.send(426, "application/json", "{}")
        else:
            self.send(404, "application/json", '{"error": {"type": "not_found_error", "message": "not scripted"}}')

    do_CONNECT = do_GET = do_HEAD = do_POST = answer

    def record(self, body: Any) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        line = json.dumps({"method": self.command, "path": self.path, "headers": headers, "body": body})
        with self.log_lock, open(self.log_path, "a", encoding="utf-8") as log:
            print(line, file=log)

    def send(self, status: int, content_type: str, text: str) -> None:
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--log", required=True, help="file that gets one JSON line a request")
    parser.add_argument("--announce", required=True, help="file that gets the URL once the server listens")
    parser.add_argument("--announce-proxy", metavar="FILE", help="also listen on a second port, whose URL goes there")
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on")
    parser.add_argument("--tls", metavar="PEM", help="serve HTTPS with this certificate and key")
    options = parser.parse_args()

    Handler.log_path = options.log
    host = options.host
    if options.announce_proxy:
        proxy = ThreadingHTTPServer((host, 0), Handler)
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        with open(options.announce_proxy, "w", encoding="utf-8") as announce:
            print(f"http://{host}:{proxy.server_port}", file=announce)
    server = ThreadingHTTPServer((host, 0), Handler)
    if options.tls:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(options.tls)
        server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    with open(options.announce, "w", encoding="utf-8") as announce:
        print(f"{'https' if options.tls else 'http'}://{host}:{server.server_port}", file=announce)

    deadline = threading.Timer(LIFETIME_SECONDS, server.shutdown)
    deadline.daemon = True
    deadline.start()
    server.serve_forever()


if __name__ == "__main__":
    main()
