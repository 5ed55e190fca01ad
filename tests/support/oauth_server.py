#!/usr/bin/env python3
"""The subscription servers of Claude Code and Codex, behind an HTTPS proxy that leads nowhere else.

A refresh token works once. Using one again ends the whole sign-in, as does revoking any of its tokens. The model
answers only to a valid access token, and one expires a few seconds after it was replaced. Plain requests control it:

    /sign-in?agent=A&name=N   a new sign-in, as that agent stores it
    /age?name=N&left=SECONDS  the same sign-in, with so long left of its access token
    /set?KEY=VALUE            lifetime: of later tokens, in seconds. down: 1 fails every renewal.
                              busy: 1 keeps a conversation with <work>WHO</work> in its prompt running commands

Each event is a line in the log, such as "renewed N", "reused N" or "served N 3 WHO", where 3 counts the renewals.
"""

import argparse
import base64
import json
import re
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from model_server import LIFETIME_SECONDS, as_server_sent, claude_events, codex_events

GRACE_SECONDS = 10
SCOPES = ["user:inference", "user:profile"]
ACCOUNT = {"chatgpt_account_id": "account", "chatgpt_user_id": "user", "chatgpt_plan_type": "plus"}

options = {"lifetime": 3600, "down": 0, "busy": 0}
lock = threading.Lock()
latest = {}  # for each sign-in, the number of its newest tokens
agents = {}  # for each sign-in
ended = set()
expiries = {}  # for each access token


def note(*words):
    with open(arguments.log, "a", encoding="utf-8") as log:
        print(*words, file=log)


def jwt(claims, signature):
    parts = [json.dumps(part).encode() for part in ({"alg": "none"}, claims)]
    return ".".join([*(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts), signature])


def issue(agent, name):
    latest[name], agents[name] = latest.get(name, -1) + 1, agent
    expiries.update({token: min(expiry, time.time() + GRACE_SECONDS)
                     for token, expiry in expiries.items() if owner_of(token)[0] == name})
    return tokens_of(agent, name, options["lifetime"])


def tokens_of(agent, name, lifetime):
    mark, expiry = f"{name}-{latest[name]}", int(time.time()) + lifetime
    claims = {"exp": expiry, "email": "me@example.test", "https://api.openai.com/auth": ACCOUNT}
    access = f"sk-ant-oat01-ACCESS-{mark}" if agent == "claude" else jwt(claims, f"ACCESS-{mark}")
    expiries[access] = expiry
    return {"access_token": access, "refresh_token": f"REFRESH-{mark}", "id_token": jwt(claims, "id"),
            "expires_in": lifetime, "scope": " ".join(SCOPES), "token_type": "Bearer"}


def stored(agent, tokens):
    if agent == "claude":
        return {"claudeAiOauth": {
            "accessToken": tokens["access_token"], "refreshToken": tokens["refresh_token"], "scopes": SCOPES,
            "expiresAt": expiries[tokens["access_token"]] * 1000, "subscriptionType": "max"}}
    return {"auth_mode": "chatgpt", "last_refresh": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "tokens": {"account_id": "account", **{key: tokens[key] for key in tokens if key.endswith("_token")}}}


def owner_of(token):
    found = re.search(r"(?:ACCESS|REFRESH)-(\w+)-(\d+)$", token or "")
    return (found[1], int(found[2])) if found else (None, None)


def grant(agent, body):
    if body.get("grant_type") == "authorization_code":
        note("signed-in", body["code"])
        return 200, issue(agent, body["code"])
    name, number = owner_of(body.get("refresh_token"))
    if options["down"]:
        note("down", name)
        return 503, {"error": "temporarily_unavailable"}
    if name in latest and name not in ended and number == latest[name]:
        note("renewed", name)
        return 200, issue(agent, name)
    note("reused" if name else "unknown", name)
    ended.add(name)
    return 400, {"error": "invalid_grant"}


def revoke(body):
    name, _ = owner_of(body.get("token"))
    note("revoked" if name else "unknown", name)
    ended.add(name)
    return 200, {}


def converse(events, token, body):
    name, number = owner_of(token)
    if name in ended or expiries.get(token, 0) < time.time():
        note("refused", name, number)
        return 401, {"type": "error", "error": {"type": "authentication_error", "message": "token expired"}}
    worker = re.findall(r"<work>(\w+)</work>", json.dumps(body))[:1]
    note("served", name, number, *worker)
    if worker and options["busy"]:
        body["messages"] = body["input"] = [{"role": "user", "content": f"<run>sleep 2; echo {time.time()}</run>"}]
    return 200, "".join(map(as_server_sent, events(body)))


def control(path, query):
    if path == "/sign-in":
        return 200, stored(query["agent"], issue(query["agent"], query["name"]))
    if path == "/age":
        agent = agents[query["name"]]
        return 200, stored(agent, tokens_of(agent, query["name"], int(query["left"])))
    options.update({key: int(value) for key, value in query.items()})
    return 200, ""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        self.connection = context.wrap_socket(self.connection, server_side=True)
        self.rfile, self.wfile = self.connection.makefile("rb"), self.connection.makefile("wb", buffering=0)
        self.close_connection = False

    def route(self, url, body):
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if url.path in ("/sign-in", "/set", "/age"):
            return control(url.path, dict(parse_qsl(url.query)))
        if url.path.endswith("/revoke"):
            return revoke(body)
        if url.path.endswith("/oauth/token"):
            return grant("codex" if "openai" in self.headers["Host"] else "claude", body)
        if url.path.endswith("/deviceauth/usercode"):
            return 200, {"device_auth_id": "device", "user_code": "CODE", "interval": "0"}
        if url.path.endswith("/deviceauth/token"):
            return 200, {"authorization_code": "device", "code_challenge": "a", "code_verifier": "b"}
        if url.path.endswith("/accounts/check"):
            return 200, {"accounts": [{"id": "account", "workspace_backend_origin": "NO_CONSTRAINT",
                                       "account_routing_override": "NO_CONSTRAINT"}]}
        if "Upgrade" in self.headers:  # Codex then gives up on WebSockets at once
            return 426, {}
        if url.path == "/v1/messages" or url.path.endswith("/responses"):
            return converse(claude_events if url.path == "/v1/messages" else codex_events, token, body)
        return 404, {"error": {"type": "not_found_error", "message": "not scripted"}}

    def answer(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace")
        body = json.loads(raw) if raw.startswith("{") else dict(parse_qsl(raw))
        with lock:
            status, reply = self.route(urlsplit(self.path), body)
        data = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if isinstance(reply, str) else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        while data:  # without a buffer, TLS takes a record at a time
            data = data[self.wfile.write(data):]

    do_GET = do_POST = answer


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--log", required=True)
parser.add_argument("--announce", required=True, help="file that gets the URL once the server listens")
parser.add_argument("--tls", required=True, metavar="PEM", help="the certificate and key for every host")
arguments = parser.parse_args()
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(arguments.tls)
server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
with open(arguments.announce, "w", encoding="utf-8") as announce:
    print(f"http://127.0.0.1:{server.server_port}", file=announce)
deadline = threading.Timer(LIFETIME_SECONDS, server.shutdown)
deadline.daemon = True
deadline.start()
server.serve_forever()
