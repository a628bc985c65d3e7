"""A file as text, however it is packed and encoded."""

import bz2
import codecs
import csv
import io
import lzma
import math
import os
import zipfile
import zlib
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self, TypeAlias, TypeGuard

from isal import igzip, isal_zlib

from genebraid.core.errors import InputError
from genebraid.io.spreadsheet import is_workbook, sheet_as_text

FilePath: TypeAlias = str | os.PathLike[str]
_Chunks: TypeAlias = Generator[bytes, None, None]

PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")
MAX_UNPACKED_BYTES = 20 * 10**9
MAX_LINE_BYTES = 2**25
# In order of preference. A table holds too little prose to tell further code pages apart.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_CHUNK_BYTES, _BLOCK_BYTES = 2**16, 2**20
_BYTES_BEFORE_PROJECTING = 2**25
_DAMAGE: Any = (EOFError, OSError, isal_zlib.error, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


def is_path(item: object) -> TypeGuard[FilePath]:
    return isinstance(item, str | os.PathLike)


def kind_of(path: FilePath) -> str:
    """The file's suffix in lower case, under any packing: ".tsv" for ``a.TSV.gz``."""
    name = Path(Path(path).name.lower())
    return (name.with_suffix("") if name.suffix in PACKED_SUFFIXES else name).suffix


def existing_file(path: FilePath) -> Path:
    if not is_path(path):
        raise InputError(f"A {type(path).__name__} is no table. Give a file or a DataFrame.")
    path = Path(path)
    if not path.is_file():
        cause = "this is a folder, and a file is needed" if path.is_dir() else "no such file"
        raise InputError(f"{path}: {cause}.")
    return path


def open_bytes(path: FilePath, limit: int = MAX_UNPACKED_BYTES) -> IO[bytes]:
    """The file's unpacked bytes. A missing, damaged or oversized file raises `InputError`."""
    return io.BufferedReader(
        _Stream(_unpacked(existing_file(path), limit, _Progress())), _CHUNK_BYTES
    )


def open_text(path: FilePath) -> IO[str]:
    """The file's text, with any line ending as a line feed."""
    return io.TextIOWrapper(_open_utf8(path, MAX_UNPACKED_BYTES, _Progress()), "utf-8")


def start_of(path: FilePath) -> str:
    """The first few characters of a file's first line, where some formats name themselves."""
    if is_workbook(existing_file(path)):
        return ""
    with open_text(path) as file:
        return file.readline(20)


def estimated_bytes(path: Path) -> int:
    """About how large the file is once unpacked, judged by its start."""
    if is_workbook(path):
        return len(sheet_as_text(path))
    with path.open("rb") as packed, suppress(*_DAMAGE):
        return _projected(path, packed, len(_unpack(path, packed).read(2**23)))
    return 0


@dataclass
class _Progress:
    """The bytes that the whole file is expected to unpack to, judged by what has been read."""

    expected: int = 0


class Lines:
    """Iterating takes lines, each with its ending. `number` is that of the last one taken."""

    def __init__(self, label: str, file: IO[bytes], progress: _Progress) -> None:
        self.label, self.number = label, 0
        self._file, self._progress = file, progress
        self._ahead: deque[bytes] = deque()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        if not (line := self._ahead.popleft() if self._ahead else self._read_line()):
            raise StopIteration
        self.number += 1
        return line.decode()

    @property
    def expected_bytes(self) -> int:
        """Of the whole text: a guess that improves as more is read, or 0."""
        return self._progress.expected

    def skip(self, count: int) -> None:
        for _ in range(count):
            next(self, None)

    def ahead(self) -> Iterator[str]:
        """The coming lines, without taking them."""
        yield from map(bytes.decode, list(self._ahead))
        while line := self._read_line():
            self._ahead.append(line)
            yield line.decode()

    def next_block(self) -> bytes:
        """Some whole lines, or nothing at the end. The caller keeps `number` up."""
        block = b"".join([*self._ahead, self._file.read(_BLOCK_BYTES), self._read_line()])
        self._ahead.clear()
        return block + b"\n" if block and not block.endswith(b"\n") else block

    def put_back(self, block: bytes) -> None:
        self._ahead.extend(io.BytesIO(block))

    def error(self, cause: str, number: int | None = None) -> InputError:
        return InputError(f"{self.label}, line {number or self.number or 1}: {cause}")

    def _read_line(self) -> bytes:
        line = self._file.readline(MAX_LINE_BYTES)
        if len(line) == MAX_LINE_BYTES:
            raise InputError(f"{self.label}: a line passes the limit of {MAX_LINE_BYTES:,} bytes.")
        return line


@contextmanager
def open_lines(path: FilePath, limit: int = MAX_UNPACKED_BYTES) -> Iterator[Lines]:
    """The lines of a text file or workbook."""
    with _open_utf8(path, limit, progress := _Progress()) as file:
        if b"\0" in (start := file.peek()):
            raise InputError(f"{path}: this is not text. Save it as CSV, tab-separated or xlsx.")
        is_old_mac = b"\r" in start[:-2] and b"\n" not in start
        text = io.BytesIO(file.read().replace(b"\r", b"\n")) if is_old_mac else file
        lines = Lines(str(path), text, progress)
        try:
            yield lines
        except csv.Error as error:
            cause = str(error).split(" - ")[0]
            raise lines.error(
                f"here or just below, a row cannot be split ({cause}). Look for an open quotation "
                "mark or a stray line break."
            ) from error


def _open_utf8(path: FilePath, limit: int, progress: _Progress) -> "io.BufferedReader[Any]":
    if is_workbook(path := existing_file(path)):
        return io.BufferedReader(io.BytesIO(sheet_as_text(path)))
    return io.BufferedReader(_Stream(_as_utf8(path, limit, progress)), _CHUNK_BYTES)


def _as_utf8(path: Path, limit: int, progress: _Progress) -> _Chunks:
    """The encoding first matters, and is asked for, where the text leaves ASCII."""
    decoder = None
    with closing(_unpacked(path, limit, progress)) as chunks:
        for chunk in chunks:
            if decoder is None and not chunk.isascii():
                from charset_normalizer import from_bytes

                fits = from_bytes(chunk, cp_isolation=_ENCODINGS, threshold=math.inf)
                encoding = min((fit.encoding for fit in fits), key=_ENCODINGS.index)
                # A later stray byte must not stop a run, nor make two names equal.
                decoder = codecs.getincrementaldecoder(encoding)("backslashreplace")
            yield decoder.decode(chunk).replace("\ufeff", "").encode() if decoder else chunk


def _unpacked(path: Path, limit: int, progress: _Progress) -> _Chunks:
    count = 0
    with path.open("rb") as packed:
        try:
            file = _unpack(path, packed)
            # Small chunks for a look at the start, and then large ones.
            while chunk := file.read(wanted := max(_CHUNK_BYTES, min(count, _BLOCK_BYTES))):
                # A chunk ends between characters.
                while not chunk[-2:].isascii() and len(chunk) < wanted + _CHUNK_BYTES:
                    if not (more := file.read(2)):
                        break
                    chunk += more
                count += len(chunk)
                size = progress.expected = _projected(path, packed, count)
                if size > limit and count > _BYTES_BEFORE_PROJECTING:
                    raise InputError(
                        f"{path}: it unpacks to about {size / 1e9:,.0f} GB, and the limit is "
                        f"{limit / 1e9:g} GB. Split it, or keep fewer rows."
                    )
                yield chunk
        except _DAMAGE as error:
            raise InputError(
                f"{path}: the file is cut off or damaged near byte {packed.tell():,} ({error}). "
                "Download or copy it again."
            ) from error


def _projected(path: Path, packed: IO[bytes], unpacked: int) -> int:
    return unpacked * path.stat().st_size // max(packed.tell(), 1)


def _unpack(path: Path, packed: io.BufferedReader) -> Any:
    # Browsers unpack downloads without renaming them, so the content decides.
    start = packed.peek(10)
    if start.startswith(b"\x1f\x8b"):
        return igzip.open(packed)  # type: ignore[no-untyped-call]
    if start.startswith(b"BZh") and start[4:10] == b"1AY&SY":
        return bz2.open(packed)
    if start.startswith(b"\xfd7zXZ"):
        return lzma.open(packed)
    if path.suffix.lower() == ".zip":
        archive = zipfile.ZipFile(packed)
        names = [n for n in archive.namelist() if n[-1] != "/" and "__MACOSX" not in n]
        if len(names) != 1:
            raise InputError(f"{path}: it holds {len(names)} files. Unpack it first.")
        return archive.open(names[0])
    return packed


class _Stream(io.RawIOBase):
    def __init__(self, chunks: _Chunks) -> None:
        self.chunks, self.chunk = chunks, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (count := self.chunk.readinto(buffer)) and (more := next(self.chunks, None)):
            self.chunk = io.BytesIO(more)
        return count

    def close(self) -> None:
        self.chunks.close()
        super().close()
