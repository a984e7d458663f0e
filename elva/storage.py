"""Where elva keeps things, and writes that a crash cannot leave half done."""

import json
import os
import secrets
from pathlib import Path
from typing import Any

import platformdirs

from elva.errors import StorageError


def home() -> Path:
    """The folder of caches made from children's answers."""
    return Path(os.environ.get("ELVA_HOME") or platformdirs.user_cache_dir("elva", appauthor=False))


def private_folder(name: str) -> Path:
    """The folder `name` in `home()`, which other accounts on the machine cannot read."""
    folder = home() / name
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return folder


def models_folder() -> Path:
    """The folder of converted and rounded models, which holds nothing about any child."""
    return Path(os.environ.get("ELVA_MODELS") or home() / "models")


def write_atomic(path: Path, content: bytes | str) -> None:
    """Replace `path` whole with `content`, or leave it as it was."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            os.replace(partial, path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise write_failure(path, error) from error


def write_failure(path: Path, error: OSError) -> StorageError:
    """What to tell a user whose file `path` could not be written because of `error`."""
    advice = (
        "Close it if it is open in Excel, or choose another place, and run again."
        if isinstance(error, PermissionError)
        else "Put that right and run again."
    )
    return StorageError(f"Cannot write {path}: {error.strerror or error}. {advice}")


def write_json(path: Path, content: Any) -> None:
    """Replace `path` whole with `content` as JSON."""
    write_atomic(path, json.dumps(content, indent=1, allow_nan=False) + "\n")


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    """Read the JSON document `path`, refusing a `format` above `newest`."""
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
        version = int(content["format"])
    except OSError as error:
        raise StorageError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise StorageError(f"{path} is damaged, or was not written by elva.") from error
    check_version(path, version, newest)
    return content


def check_version(path: Path, version: int, newest: int) -> None:
    """Refuse the file `path` if its format, `version`, is above `newest`."""
    if version > newest:
        raise StorageError(
            f"{path} was written by a newer elva (format {version}; this one reads up to "
            f"{newest}). Upgrade elva to open it."
        )
