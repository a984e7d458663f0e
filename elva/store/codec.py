"""Records as JSON. Fields are found by reflection, so a record can gain one that has a default."""

import dataclasses
import json
import os
import typing
import zlib
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

import msgspec

from elva.errors import StorageError
from elva.records import Recording, Response
from elva.words.items import Item

T = TypeVar("T")

LABELS = (
    "classroom",
    "wave",
    "student",
    "word",
    "task",
)  # kept in the tables, where they can change
_BLANK = Response()
_STORED_AS = {"audio": Recording | None, "reasons": tuple[str, ...]}
_StoredResponse: Any = msgspec.defstruct(
    "StoredResponse",
    [
        (name, _STORED_AS.get(name, kind), msgspec.field(default_factory=dict))
        if getattr(_BLANK, name) == {}
        else (name, _STORED_AS.get(name, kind), getattr(_BLANK, name))
        for name, kind in typing.get_type_hints(Response).items()
    ],
)


def encode(value: Any) -> str:
    """`value` as JSON in ASCII, which can hold any file name."""
    return json.dumps(msgspec.to_builtins(value, enc_hook=_plain), separators=(",", ":"))


def decode(text: str, kind: type[T]) -> T:
    """The `kind` that `encode` wrote as `text`."""
    try:
        try:
            return msgspec.json.decode(text, type=kind)
        except msgspec.DecodeError:  # msgspec's parser refuses half of a surrogate pair
            return msgspec.convert(json.loads(text), kind)
    except (ValueError, msgspec.MsgspecError) as error:
        raise StorageError(f"A record in the gradebook is damaged: {error}") from error


def storable(text: str) -> str:
    """`text` as SQLite can hold it."""
    return text.encode(errors="replace").decode()


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return str.__str__(value)
    if hasattr(value, "tolist"):  # a NumPy number
        return value.tolist()
    raise NotImplementedError(f"Cannot store a {type(value).__name__}.")


class Codec:
    """Stores paths inside `folder` as relative ones, so that the folder can be moved."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._prefix = os.path.join(self.folder, "")

    def relative(self, path: str) -> str:
        """The stored form of `path`."""
        whole = path and os.path.abspath(path)
        if whole.startswith(self._prefix):
            return PurePosixPath(*Path(whole.removeprefix(self._prefix)).parts).as_posix()
        return whole

    def absolute(self, stored: str) -> str:
        """The path that `relative` gave as `stored`."""
        return stored and os.path.normpath(os.path.join(self.folder, stored))

    def encode_paths(self, paths: Iterable[Path]) -> str:
        """`paths` as they are stored."""
        return encode([self.relative(str(path)) for path in paths])

    def decode_paths(self, text: str) -> tuple[Path, ...]:
        """The paths stored as `text`."""
        return tuple(Path(self.absolute(path)) for path in decode(text, list[str]))

    def encode_response(self, response: Response) -> str:
        """`response` without its labels, and without audio that is only in memory."""
        fields = {
            name: value
            for name, value in vars(response).items()
            if name not in (*LABELS, "audio") and value != getattr(_BLANK, name, value)
        }
        if isinstance(response.audio, Recording):
            path = self.relative(response.audio.path)
            fields["audio"] = dataclasses.replace(response.audio, path=path)
        return encode(fields)

    def decode_response(self, text: str, labels: dict[str, str]) -> Response:
        """The response stored as `text`, with today's `labels`."""
        fields: dict[str, Any] = msgspec.structs.asdict(decode(text, _StoredResponse)) | labels
        if audio := fields["audio"]:
            fields["audio"] = dataclasses.replace(audio, path=self.absolute(audio.path))
        return Response(**fields)

    def encode_item(self, item: Item) -> bytes:
        """`item` as it is stored. It is compressed, being mostly sample answers."""
        stored = dataclasses.replace(item, picture=self.relative(item.picture))
        return zlib.compress(encode(stored).encode())

    def decode_item(self, stored: bytes) -> Item:
        """The item that is `stored`."""
        item = decode(zlib.decompress(stored).decode(), Item)
        return dataclasses.replace(item, picture=self.absolute(item.picture))
