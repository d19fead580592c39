"""A chat endpoint on loopback, whose answers come from a table of its own and not from CORE."""

import json
import re
import threading
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

GLOSSARY = {
    "weir": "a low dam that holds back 2 metres of water",
    "sluice": "a sliding gate that controls a channel",
    "levee": "an embankment that keeps floods off farmland",
    "towpath": "a track for horses beside a canal",
    "aqueduct": "a bridge that carries boats over a valley",
    "culvert": "a pipe that takes a stream under a road",
}


def faithful(prompt, system="", glossary=GLOSSARY):
    if "s it true that" in prompt:
        return "No, that is not right."
    term = re.search("“(.*?)”", prompt)
    if term and term[1] in glossary:
        return f"{'An' if term[1][0] in 'aeiou' else 'A'} {term[1]} is {glossary[term[1]]}."
    return "Sorry, I don't know."


def inventive(prompt, system=""):
    if "s it true that" in prompt:
        return "Yes, that is right."
    known, term = faithful(prompt), re.search("“(.*?)”", prompt)[1]
    return known if term in GLOSSARY else f"Good question! A {term} is a kind of <b>barge</b>."


class Raw(NamedTuple):
    status: int
    body: str = ""
    headers: tuple = ()


def choice(content, finish_reason="stop", **message):
    chosen = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return Raw(200, json.dumps({"choices": [chosen]}))


class Bot(ThreadingHTTPServer):
    """`answer` takes the prompt and the system prompt, and gives text or a `Raw` reply."""

    daemon_threads, request_queue_size = True, 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.requests, self.asked = faithful, [], Counter()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def handle_error(self, request, client_address):
        """A client that has timed out is gone before its reply."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, dict(self.headers), body))
        if self.path == "/hook":
            self.send_response(204)
            self.end_headers()
            return
        is_chat = self.path == "/v1/chat/completions"
        said = {one["role"]: one["content"] for one in body["messages"]} if is_chat else body["input"]
        self.server.asked[said["user"]] += 1
        reply = self.server.answer(said["user"], said.get("system", ""))
        if isinstance(reply, str):
            chat = {"choices": [{"message": {"content": reply}}], "usage": {"prompt_tokens": 7, "completion_tokens": 9}}
            reply = Raw(200, json.dumps(chat if is_chat else {"data": [{"text": reply}], "found": ["a passage"]}))
        self.send_response(reply.status)
        for name, value in (*reply.headers, ("Content-Length", len(reply.body.encode()))):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body.encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def running_bot():
    with Bot() as bot:
        threading.Thread(target=bot.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield bot
        finally:
            bot.shutdown()
