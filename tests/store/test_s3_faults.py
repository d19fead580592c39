"""What Amazon's S3 and other stores do that SeaweedFS does not, put in by a proxy in front of it."""

import traceback
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from core_runtime.errors import StoreError
from core_runtime.release_format.public_keys import read_public_key
from core_runtime.release_format.release import read_head
from core_runtime.releases.approvals import append_entry, read_approvals
from core_runtime.serving.hand_back import hand_back, waiting_files
from core_runtime.serving.replica import replica_folder
from core_runtime.serving.service import Service
from core_runtime.warehouse.store import Stamp
from tests.serving.steps import WEIR, core, document
from tests.store.s3_server import in_thread

DENIED = 403, {}, b"<Error><Code>AccessDenied</Code></Error>"
CONFLICT = 409, {}, b"<Error><Code>ConditionalRequestConflict</Code></Error>"


class _Proxy(BaseHTTPRequestHandler):
    """The server's `meddle` takes a request, and gives the reply, or None to hang up."""

    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def passed_on(self):
        with closing(HTTPConnection("127.0.0.1", self.server.upstream)) as line:
            line.request(self.command, self.path, self.body, dict(self.headers))
            reply = line.getresponse()
            return reply.status, {"ETag": reply.getheader("ETag", "")}, reply.read()

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if reply := self.server.meddle(self):
            self.send_response(reply[0])
            for name, value in (reply[1] | {"Content-Length": len(reply[2])}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply[2])
        self.close_connection = not reply

    def do_PUT(self):
        self.do_GET()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def proxy(on_s3, s3_port, monkeypatch):
    with in_thread(ThreadingHTTPServer(("127.0.0.1", 0), _Proxy)) as server:
        server.upstream, server.meddle = s3_port, _Proxy.passed_on
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        yield server


@pytest.mark.parametrize("lists_its_prefix", [True, False])
def test_missing_key_is_told_from_a_forbidden_one_without_the_right_to_list(on_s3, proxy, lists_its_prefix):
    def policy(request):
        is_forbidden = "list-type" in request.path and not lists_its_prefix
        return DENIED if is_forbidden or (reply := request.passed_on())[0] == 404 else reply

    proxy.meddle = policy
    core(origin := on_s3.clone("origin", with_history=True), "push")
    assert read_approvals(origin) == [] and document(on_s3.clone("fresh"), "ask", WEIR)["refusal_reason"] is None
    proxy.meddle = lambda request: DENIED if request.command == "GET" and "?" not in request.path else policy(request)
    with pytest.raises(StoreError, match=r"AccessDenied.*s3:GetObject"):
        on_s3.store.get("HEAD.json")


@pytest.mark.parametrize("is_overtaken", [False, True])
def test_approval_whose_reply_was_lost_is_made_once(on_s3, proxy, is_overtaken):
    core(origin := on_s3.clone("origin", with_history=True), "push")
    stamp = Stamp("run", read_head(origin).candidate, target="bot")

    def losing_the_reply(request):
        reply = request.passed_on()
        if request.command != "PUT" or "approvals" not in request.path:
            return reply
        proxy.meddle = _Proxy.passed_on
        if is_overtaken:
            append_entry(on_s3.clone("other"), "withdraw", stamp, "1" * 64, {})
        return None

    proxy.meddle = losing_the_reply
    assert append_entry(origin, "approve", stamp, "0" * 64, {}).number == 1
    assert [one.action for one in read_approvals(origin)] == ["approve", *["withdraw"] * is_overtaken]


def test_traffic_outlasts_conflicts(on_s3, proxy):
    core(origin := on_s3.clone("origin", with_history=True), "push")
    replica = replica_folder(on_s3.url, [read_public_key(on_s3.key)], on_s3.home / "replica")
    Service(replica, is_replica=True).turn(WEIR)
    conflicts = [CONFLICT] * 6
    proxy.meddle = lambda request: conflicts.pop() if request.command == "PUT" and conflicts else request.passed_on()
    with pytest.raises(StoreError, match="Conflict"):
        hand_back(replica, on_s3.store)
    assert len(waiting_files(replica)) == 1
    hand_back(replica, on_s3.store)
    assert waiting_files(replica) == [] and document(origin, "sql", "select count(*) n from turns") == [{"n": 1}]


def test_store_that_refuses_the_newer_checksums_is_usable(on_s3, proxy):
    unknown = 501, {}, b"<Error><Code>NotImplemented</Code></Error>"
    proxy.meddle = lambda request: unknown if "checksum" in str(request.headers).lower() else request.passed_on()
    assert on_s3.store.swap("one", b"text", None) and on_s3.store.get("one").content == b"text"


def test_key_in_the_endpoint_is_not_repeated(on_s3, proxy, monkeypatch):
    key, proxy.meddle = "k3y" * 4, lambda request: None
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://me:{key}@127.0.0.1:{proxy.server_port}/{key}")
    with pytest.raises(StoreError, match=r"127\.0\.0\.1") as raised:
        on_s3.store.get("HEAD.json")
    assert key not in "".join(traceback.format_exception(raised.value))
