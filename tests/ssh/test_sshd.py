"""The app through a real OpenSSH server, which the test starts on loopback with throwaway keys."""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
import time
from pathlib import Path
from threading import Event

import psutil
import pytest

from council_tui.sessions.loading import open_session
from council_tui.ui.screens.gate import QUIET_SECONDS
from tests.scripted import Reply
from tests.ssh.terminal import COUNCIL, CTRL_G, CTRL_Q, is_gone

SSHD = shutil.which("sshd", path=f"{os.environ.get('PATH', '')}:/usr/sbin")
pytestmark = pytest.mark.skipif(
    not (SSHD and shutil.which("ssh")), reason="needs OpenSSH: apt-get install openssh-server"
)


@pytest.fixture
def sshd(tmp_path):
    """The server's process, and the command that connects to it."""
    for key in ("host_key", "user_key"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (tmp_path / "known_hosts").write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host_key.pub').read_text()}")
    (tmp_path / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\n"
        f"HostKey {tmp_path}/host_key\n"
        f"AuthorizedKeysFile {tmp_path}/user_key.pub\n"
        "AuthenticationMethods publickey\n"
        "DisableForwarding yes\n"
        "PermitUserRC no\n"
        "PidFile none\n"
        "StrictModes no\n"
    )
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)  # As root it will not start without this.
    command = [SSHD, "-D", "-e", "-f", tmp_path / "sshd_config"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = []
            for line in process.stderr:
                if "Server listening" in line:
                    break
                said.append(line)
            else:
                pytest.fail(f"sshd did not start: {''.join(said)}")
            options = ("BatchMode=yes", "IdentitiesOnly=yes", f"UserKnownHostsFile={tmp_path}/known_hosts")
            client = ["ssh", "-tt", "-F", "none", "-p", str(port), "-i", str(tmp_path / "user_key")]
            client += [*(f"-o{each}" for each in options), f"{getpass.getuser()}@127.0.0.1"]
            yield psutil.Process(process.pid), client
        finally:
            process.terminate()


def remotely(*arguments):
    names = [name for name in os.environ if name.startswith(("XDG_", "OLLAMA_", "OPENAI_COMPAT_"))]
    return shlex.join(
        ["exec", "env", *(f"{name}={os.environ[name]}" for name in names), *COUNCIL, *arguments]
    )


def approve(app):
    app.sees("Run once")
    time.sleep(QUIET_SECONDS * 1.5)  # A key that follows at once is taken for typing ahead.
    app.type("y")


def test_a_debate_survives_a_dropped_link_and_no_finished_turn_is_paid_for_twice(
    server, terminal, sshd, monkeypatch
):
    daemon, ssh = sshd
    monkeypatch.setenv("OPENAI_COMPAT_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("OPENAI_COMPAT_PRICE_IN", "3")
    monkeypatch.setenv("OPENAI_COMPAT_PRICE_OUT", "15")
    server.script("m1", "Joins matter.\n\nPosition: Postgres", "Unmoved.\n\nPosition: Postgres")
    server.script(
        "m2",
        "Scale matters.\n\nPosition: DynamoDB",
        Reply("Granted, and yet", hold=Event()),
        "Persuaded.\n\nPosition: Postgres",
    )

    first = terminal(*ssh, remotely("-m", "compat/m1", "-m", "compat/m2", "--mode", "debate"))
    first.sees("Ask the council")
    first.type("Postgres or DynamoDB?\r")
    approve(first)
    first.sees("Unmoved.", "Granted", "done")
    remote = daemon.children(recursive=True)
    first.process.kill()
    first.until(lambda: all(map(is_gone, remote)) and server.open_streams == 0)
    assert remote and len(server.chats) == 4

    second = terminal(*ssh, remotely("--resume"))
    second.sees("Postgres or DynamoDB?", "Unmoved.", "Granted", "interrupted")
    second.type(CTRL_G)
    second.sees("Run once")  # The earlier approval has not carried over.
    assert len(server.chats) == 4
    approve(second)
    second.until(lambda: open_session().last_run.done.status == "ok")
    second.sees("converged in round 2")
    second.type(CTRL_Q)
    assert second.ended() == 0

    assert [chat.model for chat in server.chats[4:]] == ["m2"]
    [cut] = [chat for chat in server.chats[2:4] if chat.model == "m2"]
    assert server.chats[4].text == cut.text
    assert open_session().last_run.result.ending == "converged"
