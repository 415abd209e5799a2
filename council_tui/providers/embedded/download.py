"""Getting a model onto this machine: whether one can run here, and a download that resumes."""

import asyncio
import errno
import hashlib
import platform
import shutil
import sys
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from council_tui.engine.provider import ProviderError
from council_tui.providers.embedded import folders, hub
from council_tui.providers.embedded.folders import is_downloaded, megabytes

__all__ = ["DEFAULT_MODEL", "KnownModel", "download", "is_downloaded", "unavailable_reason"]

_PLATFORMS_WITH_WHEELS = {("linux", "x86_64"), ("linux", "aarch64"), ("darwin", "arm64"), ("win32", "AMD64")}
_STEP_BYTES = 2**20


@dataclass(frozen=True)
class KnownModel:
    id: str
    size: int
    """Bytes to download."""
    context: int


DEFAULT_MODEL = KnownModel("HuggingFaceTB/SmolLM2-360M-Instruct", 725_784_865, 8192)


def unavailable_reason() -> str | None:
    """Why no embedded model can run here, with the remedy; None if one can."""
    if find_spec("mistralrs") is not None:
        return None
    machine = platform.machine()
    musl = sys.platform == "linux" and platform.libc_ver()[0] != "glibc"
    if musl or (sys.platform, machine) not in _PLATFORMS_WITH_WHEELS:
        system = "Linux without glibc" if musl else f"{platform.system()} on {machine}"
        return f"The embedded model needs mistralrs, which has no build for {system}. Use Ollama instead."
    return "The embedded model's engine is not installed. Run: pip install 'council-tui[embedded]'"


async def download(model: str) -> AsyncGenerator[tuple[int, int], None]:
    """Fetch `model` unless it is here, yielding the bytes done and in all, or raise `ProviderError`.

    Closing the generator stops the download, and the next call resumes it.
    """
    folder = folders.folder_of(model)
    if folders.is_local(model) or is_downloaded(model):
        folders.check_folder(folder)
        return
    files = await hub.list_files(model)
    folders.require_runnable(model, [file.name for file in files])
    total = sum(file.size for file in files)
    draft = folder.with_name(f".{folder.name}.partial")
    try:
        async with _sole_writer(folder):
            if is_downloaded(model):
                return
            draft.mkdir(exist_ok=True)
            parts = {file: _part_path(draft, file) for file in files}
            for outdated in set(draft.iterdir()) - set(parts.values()):
                outdated.unlink()
            done = {file: _size(part) for file, part in parts.items()}
            _require_room(model, draft, total - sum(done.values()))
            yield sum(done.values()), total
            for file, part in parts.items():
                async with aclosing(_fetch(model, file, part)) as sizes:
                    async for done[file] in sizes:
                        yield sum(done.values()), total
            for file, part in parts.items():
                part.rename(draft / file.name)
            draft.rename(folder)
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        raise ProviderError(
            f"Cannot save {model} in {folders.models_dir()}: {error.strerror}. "
            f"{'Free some space' if full else 'Check the folder'}, then try again: the download resumes."
        ) from None


@asynccontextmanager
async def _sole_writer(folder: Path) -> AsyncIterator[None]:
    """Wait for any other download of this model, in this app or another."""
    from filelock import FileLock, Timeout

    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.with_name(f".{folder.name}.lock"), timeout=0)
    while not lock.is_locked:
        try:
            lock.acquire()
        except Timeout:
            await asyncio.sleep(0.2)
    try:
        yield
    finally:
        lock.release()


def _part_path(draft: Path, file: hub.HubFile) -> Path:
    # Named by content, so that a model that has changed since is never joined to its older half.
    return draft / f"{file.name}.{file.digest[:16].encode().hex()}"


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _require_room(model: str, folder: Path, needed: int) -> None:
    if (free := shutil.disk_usage(folder).free) < needed:
        raise ProviderError(
            f"{model} needs {megabytes(needed)} MB more in {folders.models_dir()}, and the disk has "
            f"{megabytes(free)} MB free. Free some space, then try again."
        )


async def _fetch(model: str, file: hub.HubFile, part: Path) -> AsyncGenerator[int, None]:
    """Bring `part` up to the whole of `file`, yielding its size as it grows."""
    with part.open("ab") as out:
        if out.tell() < file.size:
            async with hub.open_file(model, file.name, out.tell()) as (size, pieces):
                out.truncate(size)
                async for step in _in_steps(pieces):
                    await asyncio.to_thread(out.write, step)
                    size += len(step)
                    if size > file.size:
                        break
                    yield size
    if _size(part) < file.size:
        raise ProviderError(f"The download of {model} broke off. Try again: it resumes.", "unreachable")
    if not await _is_intact(file, part):
        part.unlink()
        raise ProviderError(f"{file.name} of {model} arrived damaged. Try again to fetch it afresh.")


async def _in_steps(pieces: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    step = bytearray()
    async for piece in pieces:
        step += piece
        if len(step) >= _STEP_BYTES:
            yield bytes(step)
            step.clear()
    yield bytes(step)


async def _is_intact(file: hub.HubFile, part: Path) -> bool:
    digest = hashlib.sha256() if file.large else hashlib.sha1(b"blob %d\0" % file.size, usedforsecurity=False)
    with part.open("rb") as source:
        # In steps, so that leaving the app never waits for gigabytes to be read.
        while step := await asyncio.to_thread(source.read, 8 * _STEP_BYTES):
            await asyncio.to_thread(digest.update, step)
    return digest.hexdigest() == file.digest
