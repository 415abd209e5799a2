import base64
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from council_tui.common import limits
from council_tui.common.paths import data_dir
from council_tui.predictions import PredictionLog
from council_tui.serve import responses
from council_tui.settings.config import Config
from tests.cli.running import meter, wait_until
from tests.decision.scripts import oracle, playing
from tests.panel import table
from tests.scripted import Reply
from tests.serve.calling import STREAM, body, events_in, run

ENDLESS = Reply("More and more. ", endless="text", delay=0.01)


@pytest.mark.parametrize("mode", [None, "conductor", "debate"])
def test_a_council_streams_from_its_start_to_done_and_saves_nothing(client, mode):
    first, *_, result, done = run(client, body("m1", "m2", mode=mode))
    assert (first["event"], result["event"], done["status"]) == ("council_started", "round_done", "ok")
    assert result["mode"] == (mode or "roundtable")
    assert not data_dir().exists()


def test_panel_takes_its_options(server, client):
    table.seat_all(server)
    judge = {"provider": "ollama", "model": "m5"}
    result = run(client, body("m1", "m2", judge=judge, both_orders=True))[-2]["result"]
    assert (result["chair_name"], result["passes"], result["ranking"][0]["name"]) == ("m5", 2, "m2")


def test_decision_takes_its_options_and_is_logged_on_request(server, client):
    server.script("m1", playing(72, 76, 80, 84, 88, as_oracle=oracle("go", 70)))
    request = body(options=["Red", "Blue"], oracle="ollama/m1", user_score=60, resolve_by="90d", save=True)
    result = run(client, request)[-2]["result"]
    [logged] = PredictionLog().load().records
    assert (result["winner"], result["oracle"]["score"]) == ("Red", 70)
    assert (logged.prediction_id, logged.user_score) == (result["prediction_id"], 60)


def test_earlier_messages_are_the_conversation(server, client):
    said = [("system", "Be terse."), ("user", "One?"), ("assistant", "Mauve\ud83d."), ("user", "Two?")]
    messages = [{"role": role, "content": content, "id": 1} for role, content in said]
    started = run(client, body(messages=messages, roster=["ollama/m1"]))[0]
    system, user = (message["content"] for message in server.chats[0].body["messages"])
    assert (started["job"]["question"], system) == ("Two?", "Be terse.")
    assert user.index("One?") < user.index("Mauve") < user.index("Two?")


def test_documents_come_inline_and_a_name_is_never_opened(server, client, tmp_path):
    (path := tmp_path / "private.txt").write_text("A secret.")
    encoded = base64.encodebytes(b"Bananas. " * 20).decode()
    run(client, body(documents=[{"name": str(path), "text": "Apples."}, {"name": "b.md", "base64": encoded}]))
    assert "Apples." in (sent := server.chats[0].text) and "Bananas." in sent and "secret" not in sent


def test_a_request_cannot_switch_safe_mode_off(server, serving):
    events = run(serving(config=Config(safe=True)), body(safe=False))
    assert events[0]["job"]["safe"] is True


def test_the_providers_are_listed_even_if_one_fails(server, serving, monkeypatch):
    meter(server, monkeypatch)
    server.script("/v1/models", Reply(status=401, error="no"))
    listed = {each["name"]: each for each in serving().get("/api/providers").json()["providers"]}
    first = listed["ollama"]["models"][0]
    assert (first["id"].split(":")[0], first["metered"], first["data_retention"]) == ("m1", False, "local")
    assert listed["compat"]["error"] and listed["compat"]["models"] == []


class TestMoney:
    @pytest.fixture
    def client(self, server, serving, monkeypatch):
        meter(server, monkeypatch)
        server.script("m1", "Red.")
        return serving()

    @pytest.mark.parametrize(
        ("more", "status"),
        [
            ({}, "declined"),
            ({"confirm_metered": False, "max_cost": 5}, "declined"),
            ({"confirm_metered": True, "max_cost": 0.000001}, "capped"),
        ],
    )
    def test_a_metered_roster_gets_the_gate_and_then_done(self, server, client, more, status):
        gate, done = run(client, body(roster=["compat/m1"], **more))
        assert (gate["event"], done["status"], server.chats) == ("cost_gate", status, [])

    @pytest.mark.parametrize("approval", [{"confirm_metered": True}, {"max_cost": 0.5}])
    def test_an_approval_covers_its_own_request_only(self, client, approval):
        assert run(client, body(roster=["compat/m1"], **approval))[-1]["cost_usd"] > 0
        assert run(client, body(roster=["compat/m1"]))[-1]["status"] == "declined"


class TestClients:
    def test_many_at_once_each_get_their_own_words_in_order(self, server, client):
        def words(name):
            return " ".join(f"{name}-{number}" for number in range(50))

        def ask(name):
            server.script(name, Reply(words(name), delay=0.002))
            return "".join(each["text"] for each in run(client, body(name)) if each["event"] == "token")

        names = [f"m{number}" for number in range(1, 9)]
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(ask, names)) == list(map(words, names))

    @pytest.mark.parametrize("reply", [ENDLESS, Reply("Silent.", hold=threading.Event())])
    def test_one_that_leaves_stops_its_calls(self, server, client, reply):
        server.script("m1", reply)
        with client.stream("POST", STREAM, json=body()) as response:
            next(line for line in response.iter_lines() if line == "event: token")
        wait_until(lambda: server.chats and server.open_streams == 0)

    def test_a_silent_model_is_covered_by_comments(self, server, client, monkeypatch):
        monkeypatch.setattr(responses, "KEEP_ALIVE_SECONDS", 0.02)
        server.script("m1", Reply("One two.", hold=(hold := threading.Event())))
        text = ""
        with client.stream("POST", STREAM, json=body()) as response:
            for piece in response.iter_text():
                if ": waiting" in (text := text + piece):
                    hold.set()
        assert events_in(text)[-2]["result"]["replies"][0]["text"] == "One two."

    def test_one_too_many_is_told_to_wait_until_a_place_is_free(self, server, client, monkeypatch):
        monkeypatch.setattr(limits, "HTTP_COUNCILS", 1)
        server.script("m1", ENDLESS)
        with client.stream("POST", STREAM, json=body()):
            refused = client.post(STREAM, json=body("m2"))
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "5")
        wait_until(lambda: client.post(STREAM, json=body("m2")).status_code == 200)

    def test_one_that_stops_reading_loses_its_place(self, server, client, monkeypatch):
        monkeypatch.setattr(limits, "HTTP_COUNCILS", 1)
        monkeypatch.setattr(limits, "HTTP_STALL_SECONDS", 0.3)
        server.script("m1", Reply("日" * 1_900_000, pieces=40, endless="keep-alive"))
        request = client.build_request("POST", STREAM, json=body())
        head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
        with socket.socket() as reader:
            reader.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            reader.connect(("127.0.0.1", client.base_url.port))
            reader.sendall(f"POST {STREAM} HTTP/1.1\r\n{head}\r\n".encode() + request.content)
            wait_until(lambda: server.chats)
            wait_until(lambda: client.post(STREAM, json=body("m2")).status_code == 200)
            wait_until(lambda: server.open_streams == 0)


def test_hundreds_of_calls_leave_no_connection_behind(server, client, monkeypatch):
    """httpx has a hundred places for connections, and a call that kept its place would in time block all."""
    monkeypatch.setattr(responses, "KEEP_ALIVE_SECONDS", 60)  # So that a hang times the client out.
    server.script("m1", Reply("One two.", delay=0.02))
    with ThreadPoolExecutor(4) as pool:
        runs = pool.map(lambda _: run(client, body(*["m1"] * 16, mode="conductor")), range(16))
        assert [events[-2]["result"]["answered"] for events in runs] == [16] * 16
