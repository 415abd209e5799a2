import pytest

from council_tui.common.paths import config_dir


@pytest.fixture
def write():
    """Put a file in the user's settings folder."""

    def write(name, content):
        path = config_dir() / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
