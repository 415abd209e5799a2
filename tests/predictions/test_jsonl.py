import errno
import os
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from council_tui.common.errors import StorageError
from council_tui.common.jsonl import append_records, read_records

RECORDS = [{"n": 1, "text": "é日🙂"}, {"n": 2, "text": "a\u2028b\x85c\nd"}, {"n": 3, "text": "\ud83d"}]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "outer" / "inner" / "log.jsonl"


def add(path, *records, version=1):
    append_records(path, records, version=version, sync=True)


def read(path, parse=dict):
    return read_records(path, parse, version=1)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_records_come_back_exactly_from_a_private_file(path):
    add(path, *RECORDS)
    assert (read(path).records, read(path).warning) == (RECORDS, None)
    assert [mode(path), mode(path.parent), mode(path.parent.parent)] == [0o600, 0o700, 0o700]


def test_a_log_that_an_editor_opened_up_is_made_private_again(path):
    add(path, RECORDS[0])
    path.chmod(0o644)
    add(path, RECORDS[1])
    assert mode(path) == 0o600


def test_reading_a_missing_log_creates_nothing(path):
    assert (read(path).records, read(path).warning) == ([], None)
    assert not path.parent.exists()


@given(cut=st.integers(0, 200))
def test_a_log_cut_at_any_byte_keeps_its_whole_records_and_takes_new_ones(path, cut):
    path.unlink(missing_ok=True)
    add(path, *RECORDS)
    kept = path.read_bytes()[:cut]
    path.write_bytes(kept)
    add(path, {"n": 4})
    assert read(path).records == [*RECORDS[: kept.count(b"}")], {"n": 4}]
    assert bool(read(path).warning) == (kept.count(b"{") > kept.count(b"}"))
    assert path.read_bytes().startswith(kept)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", " \r\n\r\n", "\n\0\0\0"])
def test_a_log_as_editors_save_it_reads_the_same(tmp_path, ending):
    path = tmp_path / "log"
    lines = ['{"version": 1, "text": "é\u2028\u2029\x85\t"}', '{"n": 2, "version": 1}']
    path.write_bytes(ending.join(lines).encode("utf-8-sig"))
    add(path, {"n": 3})
    assert read(path).records == [{"text": "é\u2028\u2029\x85\t"}, {"n": 2}, {"n": 3}]
    assert read(path).warning is None


def test_one_warning_tells_of_all_that_was_skipped(tmp_path):
    path = tmp_path / "log"
    lines = [b"[1]", b"\xff\x00", b'{"n": 0}', b'{"version": 1}', b"[" * 100_000, b'{"version": 2, "n": 9}']
    path.write_bytes(b"\n".join([*lines, b'{"version": 1, "n": "caf\xe9"}']))
    contents = read(path, lambda record: record["n"])
    assert contents.records == ["caf\ufffd"]
    for words in ("damaged lines 1, 2, 3, 4, 5", "line 7 are not UTF-8", "1 record from a newer", str(path)):
        assert words in contents.warning


def test_a_log_saved_as_utf_16_is_named_and_left_alone(tmp_path):
    path = tmp_path / "log"
    path.write_bytes(saved := '{"version": 1}\r\n'.encode("utf-16"))
    for attempt in (lambda: read(path), lambda: add(path, {})):
        with pytest.raises(StorageError, match="Save it again as UTF-8"):
            attempt()
    assert path.read_bytes() == saved


def test_a_full_disk_is_named_with_its_remedy(path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StorageError, match=r"No space left.*Free some space"):
        add(path, {})


def test_a_file_in_place_of_the_folder_is_reported(tmp_path):
    (tmp_path / "folder").touch()
    with pytest.raises(StorageError, match=r"Cannot save.*its folder"):
        add(tmp_path / "folder" / "log", {})
