"""A store of each kind, and clones of one small workspace that share it and a signing key."""

import os
import uuid

import pytest

from tests.faults.scenario import cap_lanes
from tests.store.s3_server import BUCKET, ENVIRONMENT, Line, find_weed, in_thread, running_s3
from tests.store.steps import Team


@pytest.fixture(scope="session")
def s3_port(tmp_path_factory):
    if not (weed := find_weed()):
        stop = pytest.fail if os.environ.get("CORE_REQUIRE_S3") else pytest.skip
        stop("The tests on S3 need SeaweedFS. `make s3-server` installs it, with micromamba.")
    with running_s3(weed, tmp_path_factory.mktemp("s3")) as port:
        yield port


@pytest.fixture
def on_folder(first_edition, tmp_path, monkeypatch):
    cap_lanes(monkeypatch)
    monkeypatch.delenv("CORE_SERVE_TOKEN", raising=False)
    monkeypatch.setenv("CORE_SIGNING_KEY", str(first_edition / ".core/keys/signing.key"))
    (tmp_path / "the store").mkdir()
    return Team(first_edition, tmp_path, (tmp_path / "the store").as_uri())


@pytest.fixture
def on_s3(on_folder, s3_port, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    with in_thread(Line(s3_port)) as line:
        for name, value in (ENVIRONMENT | {"AWS_ENDPOINT_URL": line.url}).items():
            monkeypatch.setenv(name, value)
        yield Team(on_folder.origin, on_folder.home, f"s3://{BUCKET}/{uuid.uuid4().hex}", line)


@pytest.fixture(params=["on_folder", "on_s3"])
def team(request):
    return request.getfixturevalue(request.param)
