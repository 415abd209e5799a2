"""What the server refuses. Every request goes to loopback: only its headers name other hosts."""

import socket

import pytest

from council_tui import UsageError
from council_tui.common import limits
from council_tui.serve.access import Access
from tests.serve.calling import STREAM, body

TOKEN = "a-secret-of-some-length"
JSON = {"content-type": "application/json"}


def statuses(client, **headers):
    return {
        client.post(STREAM, json=body(), headers=headers).status_code,
        client.get("/api/providers", headers=headers).status_code,
    }


def test_a_foreign_origin_or_host_is_refused_on_every_route(server, client):
    foreign = [
        *({"origin": each} for each in ("https://site.example", "null", "http://127.0.0.1:1", "")),
        *(
            {"host": each}
            for each in ("site.example", "localhost.example", "127.0.0.1.example", "0.0.0.0", "")
        ),
        {"host": "site.example@localhost"},
        {"host": "192.0.2.1"},
        {"host": "site.example", "origin": "http://site.example"},
        {"sec-fetch-site": "cross-site"},
    ]
    assert [headers for headers in foreign if statuses(client, **headers) != {403}] == []
    preflight = client.options(STREAM, headers={"origin": "https://site.example"})
    assert "access-control-allow-origin" not in preflight.headers
    assert server.requests == []


def test_every_name_for_loopback_is_welcome(client):
    for host in ("localhost:8800", "LOCALHOST", "[::1]:9000", "127.0.0.1"):
        assert statuses(client, host=host) == {200}


def test_anything_but_json_is_refused(server, client):
    for kind in ("text/plain", "application/x-www-form-urlencoded", "text/plain; application/json", ""):
        assert client.post(STREAM, json=body(), headers={"content-type": kind}).status_code == 415
    assert server.requests == []
    assert client.post(
        STREAM, json=body(), headers={"content-type": "Application/JSON; charset=utf-8"}
    ).is_success


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "192.0.2.1"])
def test_off_loopback_a_token_is_required(address):
    with pytest.raises(UsageError, match="COUNCIL_TOKEN"):
        Access.of(address, address, {})


@pytest.mark.parametrize("environ", [{"COUNCIL_TOKEN": "short"}, {"COUNCIL_ALLOWED_HOSTS": "proxy.example"}])
def test_a_weak_token_or_a_proxy_without_one_is_refused(environ):
    with pytest.raises(UsageError, match="COUNCIL_TOKEN"):
        Access.of("127.0.0.1", "127.0.0.1", environ)


def test_with_a_token_every_request_must_bear_it(server, serving):
    environ = {"COUNCIL_TOKEN": f"{TOKEN}\n", "COUNCIL_ALLOWED_HOSTS": "Box.example:8800"}
    client = serving(Access.of("0.0.0.0", "0.0.0.0", environ))
    for wrong in ("", "Bearer", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer é".encode()):
        assert statuses(client, authorization=wrong) == {401}
    assert server.requests == []
    for host, status in (("192.0.2.1:8800", 200), ("box.example", 200), ("site.example", 403)):
        assert statuses(client, authorization=f"Bearer {TOKEN}", host=host) == {status}


def test_a_bad_body_gets_a_400_that_names_the_field(server, client, tmp_path):
    def said(role, content):
        return {"messages": [{"role": role, "content": content}]}

    faults = [
        ("mode", {"mode": "parliament"}),
        ("mode", {"mode": ""}),
        ("messages", {"messages": []}),
        ("messages", said("user", " ")),
        ("messages", said("assistant", "Hello")),
        ("messages[1].content", said("user", 7)),
        ("messages", said("user", "x" * (limits.QUESTION_CHARACTERS + 1))),
        ("roster", {"roster": []}),
        ("roster", {"roster": ["m1"]}),
        ("roster", {"roster": ["nowhere/m1"]}),
        ("roster", {"roster": ["ollama/m1"] * (limits.SEATS + 1)}),
        ("roster", {"mode": "debate"}),
        ("roster[1].model", {"roster": [{"provider": "ollama"}]}),
        ("roster[1].base_url", {"roster": [{"model": "ollama/m1", "base_url": server.url}]}),
        ("roster", {"roster": [f"embedded/{tmp_path}"]}),
        ("judge", {"judge": f"embedded/{tmp_path}"}),
        ("oracle", {"oracle": {"provider": "embedded", "model": "./folder"}}),
        ("seats is not a known key. Did you mean roster?", {"seats": ["ollama/m2"]}),
        ("temperature is in the wrong place. Move or remove it.", {"temperature": 1}),
        ("options must be a list. Write [a, b].", {"options": "AB"}),
        ("documents[1] must be an object", {"documents": ["a.txt"]}),
        ("judge: model is missing", {"judge": {"provider": "ollama"}}),
        ("oracle: Name a seat", {"oracle": True}),
        ("rounds", {"rounds": limits.ROUNDS + 1}),
        ("rounds", {"rounds": 2, "mode": "panel"}),
        ("confirm_metered", {"confirm_metered": "true"}),
        ("max_cost", {"max_cost": True}),
        ("maxcost is not a known key. Did you mean max_cost?", {"maxcost": 1}),
        ("attach", {"attach": [str(tmp_path)]}),
        ("documents[1].url", {"documents": [{"name": "a", "url": server.url}]}),
        ("documents[1]", {"documents": [{"name": "a"}]}),
        ("documents", {"documents": [{"name": "a", "base64": "é!"}]}),
        ("council", {"council": "../config"}),
        ("domain", {"domain": str(tmp_path)}),
        ("rubric", {"rubric": "../domains/founder"}),
    ]
    for field, fault in faults:
        response = client.post(STREAM, json=body(**fault))
        assert (response.status_code, response.json()["error"][: len(field)]) == (400, field), response.text
    assert server.requests == []


def test_what_is_not_a_json_object_is_refused(client):
    for content in (b"", b"{", b"[]", b"\xff{}", b"[" * 100_000, b"9" * 5_000):
        response = client.post(STREAM, content=content, headers=JSON)
        assert response.status_code == 400 and "JSON" in response.json()["error"]


def test_a_seat_that_safe_mode_refuses_is_a_400(server, client):
    server.add_model("far", cloud=True)
    response = client.post(STREAM, json=body("far", safe=True))
    assert response.status_code == 400 and "Safe mode refuses" in response.text


def test_a_large_body_is_refused_whether_or_not_it_states_its_size(client, monkeypatch):
    monkeypatch.setattr(limits, "HTTP_BODY_BYTES", 1000)
    for content in (b" " * 1001, iter([b" " * 600] * 2)):
        assert client.post(STREAM, content=content, headers=JSON).status_code == 413


def test_a_body_that_never_comes_is_not_waited_for(client, monkeypatch):
    monkeypatch.setattr(limits, "HTTP_STALL_SECONDS", 0.05)
    head = f"POST {STREAM} HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\ncontent-length: 9"
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=20) as connection:
        connection.sendall(f"{head}\r\n\r\n".encode())
        assert connection.recv(12) == b"HTTP/1.1 408"


def test_a_wrong_route_or_method_names_the_right_ones(client):
    for response, status in ((client.get("/"), 404), (client.get(STREAM), 405)):
        assert response.status_code == status and f"POST {STREAM}" in response.json()["error"]


def test_null_is_left_out_and_a_judge_is_written_like_any_seat(server, client):
    server.script("m1", "Yes.")
    server.script("m2", "Yes.")
    unset = dict.fromkeys(("documents", "safe", "options", "oracle"))
    response = client.post(STREAM, json=body("m1", "m2", judge={"model": "ollama/m3"}, **unset))
    assert response.status_code == 200
    assert "m3" in {chat.model for chat in server.chats}
