"""A chat endpoint on loopback that answers at once, from a glossary. It prints its port, and runs until it is ended."""

import json
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROWS = map(json.loads, Path(sys.argv[1]).read_text("utf-8").splitlines())
GLOSSES = {row["lemma"]: row["gloss"] for row in ROWS}


def answer(prompt: str) -> str:
    if "s it true that" in prompt:
        return "No, that is not right."
    term = re.search("“(.*?)”", prompt)
    return f"{term[1]} is {GLOSSES[term[1]]}." if term and term[1] in GLOSSES else "I don't know."


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self) -> None:
        prompt = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"]
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": answer(prompt)}}
        usage = {"prompt_tokens": 9, "completion_tokens": 9, "total_tokens": 18}
        about = {"id": "0", "object": "chat.completion", "created": 0, "model": "glossary"}
        body = json.dumps(about | {"choices": [choice], "usage": usage}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments: object) -> None:
        """Requests are not logged."""


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(server.server_port, flush=True)
    server.serve_forever()
