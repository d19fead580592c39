"""`core check` and `POST /check`."""

from tests.serving.steps import core, document

TRUE, FALSE = "A weir is a low dam of pattern 1.", "A weir is a low dam of pattern 7."


def test_command_exits_0_only_for_a_faithful_text(live, tmp_path):
    assert document(live, "check", f"{TRUE} Pigs fly.", code=1)["counts"] == {
        "supported": 1,
        "contradicted": 0,
        "unsupported": 0,
        "unverified": 1,
    }
    (tmp_path / "answer.txt").write_text(FALSE, encoding="utf-16")
    shown = core(live, "check", "--file", str(tmp_path / "answer.txt"), code=1).stdout
    assert "pattern [[7]]" in shown and "pattern [[1]]" in shown
    assert document(live, "check", FALSE, "--source", str(tmp_path / "answer.txt"))["counts"]["supported"] == 1


def test_route_gives_the_same_claims(live, client):
    assert (
        client.post("/check", json={"text": FALSE}).json()["claims"] == document(live, "check", FALSE, code=1)["claims"]
    )
    assert client.post("/check", json={"text": FALSE, "sources": [FALSE]}).json()["claims"][0]["verdict"] == "supported"
    assert "Write a list" in client.post("/check", json={"text": FALSE, "sources": FALSE}).json()["error"]
