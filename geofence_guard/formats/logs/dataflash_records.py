"""Picks a few kinds of record out of a DataFlash log, binary or text.

pymavlink builds an object for every record, and an audit needs one record in twenty.
"""

import math
import struct
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from geofence_guard.formats.mapped import Progress

Record = tuple[str, dict[str, Any]]
"""A record's name, and its fields in their natural units."""

HEAD = b"\xa3\x95"
FORMAT_TYPE = 128
FORMAT = struct.Struct("<3xBB4s16s64s")
BLOCK = 2**20
LONGEST_RECORD = 255

PACKINGS = {
    **{code: code for code in "bBhHiIqQfd"},
    "c": "h",
    "C": "H",
    "e": "i",
    "E": "I",
    "L": "i",
    "M": "B",
    "g": "e",
    "n": "4s",
    "N": "16s",
    "Z": "64s",
    "a": "64s",
}
TEXT_CODES = "nNZa"


def _text(field: bytes) -> str:
    return field.partition(b"\0")[0].decode(errors="replace")


CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys("cCeE", lambda hundredths: hundredths / 100),
    **dict.fromkeys(TEXT_CODES, _text),
    "L": lambda degrees: degrees / 1e7,
}


class _Layout:
    def __init__(self, name: str, codes: str, columns: list[str]) -> None:
        self.name, self._columns = name, columns
        self.packing = struct.Struct("<3x" + "".join(PACKINGS[code] for code in codes))
        pairs = zip(columns, codes, strict=True)
        self._converted = [(each, CONVERSIONS[code]) for each, code in pairs if code in CONVERSIONS]

    def read(self, data: bytes, at: int) -> Record:
        fields = dict(zip(self._columns, self.packing.unpack_from(data, at), strict=True))
        for column, convert in self._converted:
            fields[column] = convert(fields[column])
        return self.name, fields


class BinaryRecords:
    def __init__(self, path: Path, wanted: Collection[str], progress: Progress) -> None:
        self._path, self._wanted, self._progress = path, wanted, progress
        self._lengths = [0] * 256
        self._lengths[FORMAT_TYPE] = FORMAT.size
        self._layouts: list[_Layout | None] = [None] * 256
        self.damaged = 0
        """How many stretches of the file were no record."""

    def __iter__(self) -> Iterator[Record]:
        size, rest = self._path.stat().st_size, b""
        with self._path.open("rb") as file:
            while block := file.read(BLOCK):
                data = rest + block
                stop = len(data) - (LONGEST_RECORD + len(HEAD) if file.tell() < size else len(HEAD))
                records: list[Record] = []
                rest = data[self._walk(data, stop, records) :]
                yield from records
                self._progress(file.tell() / size)

    def _walk(self, data: bytes, stop: int, records: list[Record]) -> int:
        lengths, layouts, at = self._lengths, self._layouts, 0
        while at < stop:
            kind = data[at + 2]
            end = at + lengths[kind]
            if data[at] != 0xA3 or data[at + 1] != 0x95 or end == at:
                self.damaged += 1
                found = data.find(HEAD, at + 1)
                at = found if found >= 0 else len(data) - 1
                continue
            if (layout := layouts[kind]) or kind == FORMAT_TYPE:
                # A record that was cut off has the next one's start inside it, and none after it.
                following = data[end : end + 2]
                if end > len(data):
                    return end
                if following != HEAD and HEAD in data[at + 2 : end + 1]:
                    end = at + 1
                elif layout:
                    records.append(layout.read(data, at))
                else:
                    self._define(*FORMAT.unpack_from(data, at))
            at = end
        return at

    def _define(self, kind: int, length: int, *texts: bytes) -> None:
        name, codes, labels = map(_text, texts)
        if kind == FORMAT_TYPE or length < 3:
            return
        self._lengths[kind], self._layouts[kind] = length, None
        columns = labels.split(",")
        if name in self._wanted and len(columns) == len(codes) and set(codes) <= PACKINGS.keys():
            layout = _Layout(name, codes, columns)
            self._layouts[kind] = layout if layout.packing.size == length else None


class TextRecords:
    def __init__(self, path: Path, wanted: Collection[str], progress: Progress) -> None:
        self._path, self._wanted, self._progress = path, wanted, progress
        self.damaged = 0

    def __iter__(self) -> Iterator[Record]:
        size, read, layouts = self._path.stat().st_size, 0, {}
        with self._path.open(encoding="utf-8-sig", errors="replace") as file:
            for number, line in enumerate(file):
                read += len(line)
                if not number % 2**14:
                    self._progress(read / size)
                name, _, rest = line.partition(",")
                if (name := name.strip()) == "FMT":
                    words = [word for word in map(str.strip, rest.split(",")) if word]
                    if len(words) > 4 and words[2] in self._wanted:
                        layouts[words[2]] = list(zip(words[4:], words[3], strict=False))
                elif layout := layouts.get(name):
                    # Only a text, which comes last, can hold a comma.
                    words = rest.split(",", len(layout) - 1 if layout[-1][1] == "Z" else -1)
                    if len(words) < len(layout):
                        self.damaged += 1
                        continue
                    pairs = zip(layout, words, strict=False)
                    yield name, {column: _parse(code, word) for (column, code), word in pairs}


def _parse(code: str, word: str) -> float | str:
    if code not in TEXT_CODES:
        try:
            return float(word)
        except ValueError:
            if code != "M":  # A mode may be given by its name.
                return math.nan
    return word.strip()
