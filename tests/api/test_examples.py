"""The examples, run outside the checkout against a built wheel."""

import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.cli.running import environment
from tests.decision.scripts import playing

ROOT = Path(__file__).parents[2]
SAYS = {
    "brier_audit.py": "Hire a sales team now? Said 30, Brier 0.0900",
    "custom_voices.py": "GO: Lisbon wins",
    "founder_decision.py": "WAIT, with agreement 0.76",
    "oracle_in_safe_mode.py": "Downgraded: True. Retention: up-to-30-days.",
    "own_provider.py": "letters: I was sent ",
    "streamed_debate.py": "bold: Position: Use Postgres",
}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


@pytest.fixture
def example(installed, tmp_path):
    def run(name, *arguments):
        # With -S no .pth file is read, so an editable install cannot stand in for the wheel.
        done = subprocess.run(
            [sys.executable, "-S", shutil.copy(ROOT / "examples" / name, tmp_path), *arguments],
            cwd=tmp_path,
            env=environment(PYTHONPATH=f"{installed}:{sysconfig.get_path('purelib')}"),
            capture_output=True,
            text=True,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run


@pytest.mark.parametrize("name", sorted(path.name for path in ROOT.glob("examples/*.py")))
def test_an_example_runs_with_no_model_and_writes_nothing(example, tmp_path, name):
    assert SAYS[name] in example(name)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_an_example_takes_real_seats(example, server):
    server.script("m1", playing(4, 6, 8, 10, 12))
    assert example("founder_decision.py", "ollama/m1").startswith("KILL, with agreement 0.94")


def test_the_wheel_says_that_it_is_typed(installed):
    assert (installed / "council_tui/py.typed").exists()
