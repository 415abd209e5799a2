import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]
LIST_THEMES = (
    "from council_tui.ui.themes import load_themes; print(*(each.name for each in load_themes()[0]))"
)


def test_a_wheel_built_from_the_sdist_has_its_themes_and_data(tmp_path, monkeypatch):
    [sdist] = SdistBuilder(str(ROOT)).build(directory=str(tmp_path))
    with tarfile.open(sdist) as archive:
        archive.extractall(tmp_path / "source", filter="data")
    [source] = (tmp_path / "source").iterdir()
    [wheel] = WheelBuilder(str(source)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        data = {path.relative_to(ROOT).as_posix() for path in ROOT.glob("council_tui/**/*.toml")}
        assert data <= set(archive.namelist())

    # With -S no .pth file is read, so an editable install cannot stand in for the wheel.
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path / 'site'}:{sysconfig.get_path('purelib')}")
    themes = subprocess.check_output([sys.executable, "-S", "-c", LIST_THEMES], cwd=tmp_path, text=True)
    assert themes.split() == ["ansi", "dark", "high-contrast", "light"]
