"""Resolve pretrained models by name and pinned revision. Only a first use touches the network."""

import contextlib
import hashlib
import logging
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elva.errors import ModelError

log = logging.getLogger(__name__)

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MPNET = "sentence-transformers/all-mpnet-base-v2"
NLI = "cross-encoder/nli-deberta-v3-small"
NLI_BASE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
BERT = "google-bert/bert-base-uncased"
MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
ROBERTA = "FacebookAI/roberta-base"
XLMR = "FacebookAI/xlm-roberta-base"
BERTURK = "dbmdz/bert-base-turkish-cased"

PINS = {
    MINILM: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    MPNET: "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    NLI: "fa2804872c3b4bd748f38c0185cc85775361e735",
    NLI_BASE: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    BERT: "86b5e0934494bd15c9632b12f734a8a67f723594",
    MULTILINGUAL_BERT: "3f076fdb1ab68d5b2880cb87a0886f315b8146f8",
    ROBERTA: "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    XLMR: "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "openai/whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "openai/whisper-large-v3-turbo": "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
}

# In order of preference. `model.bin` is a model already converted for CTranslate2.
_WEIGHTS = ("model.safetensors", "model-*.safetensors", "model.bin", "pytorch_model.bin")


@dataclass(eq=False)
class Download:
    """How far one has come, in bytes. `total` is 0 until it is known."""

    repository: str
    done: int = 0
    total: int = 0


_downloads: list[Download] = []


def downloading() -> Download | None:
    """What `fetch` is downloading now, in any thread."""
    return next(iter(_downloads), None)


def split_name(name: str) -> tuple[str, str | None]:
    """Split a `name` like `org/model@revision`, with elva's pin where it gives no revision."""
    repository, _, revision = name.partition("@")
    return repository, revision or PINS.get(repository)


def revision_of(name: str) -> str:
    """What identifies the weights of `name`: a commit, or a fingerprint of a folder's files."""
    if Path(name).is_dir():
        files = sorted(p for p in Path(name).iterdir() if p.is_file())
        listing = [(p.name, p.stat().st_size, p.stat().st_mtime_ns) for p in files]
        return hashlib.sha256(repr(listing).encode()).hexdigest()[:40]
    revision = split_name(name)[1]
    return revision if revision and len(revision) == 40 else fetch(name).name


def pinned(name: str) -> str:
    """A name that will mean the same weights later, for a bundle's manifest."""
    if Path(name).is_dir():
        return str(Path(name).resolve())
    return f"{split_name(name)[0]}@{revision_of(name)}"


def fetch(name: str) -> Path:
    """The local folder of the model `name`, downloaded if need be."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    repository, revision = split_name(name)
    try:
        config = try_to_load_from_cache(repository, "config.json", revision=revision)
        if isinstance(config, str) and _is_whole(Path(config).parent):
            return Path(config).parent
        log.info("Downloading %s. This happens once.", repository)
        # Weights come last, so that their presence proves that the download finished.
        for patterns in (["*.json", "*.txt", "*.model"], *([w] for w in _WEIGHTS)):
            wanted: dict[str, Any] = {"allow_patterns": patterns, "ignore_patterns": ["*/*"]}
            with _counted(repository) as bar:
                folder = Path(
                    snapshot_download(repository, revision=revision, tqdm_class=bar, **wanted)
                )
            if _is_whole(folder):
                return folder
    except Exception as error:
        raise _download_failure(repository, error) from error
    raise ModelError(
        f"The weights of {repository} did not arrive. Check the internet connection and the "
        "model's name, then run again."
    )


def fetch_file(repository: str, filename: str) -> Path:
    """The local copy of `filename` from `repository`, downloaded if need be."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(repository, filename)
        return Path(cached if isinstance(cached, str) else hf_hub_download(repository, filename))
    except Exception as error:
        raise _download_failure(repository, error) from error


@contextlib.contextmanager
def _counted(repository: str) -> Iterator[Any]:
    """A stand-in for the hub's progress bars, which count files and give no time left.

    It feeds one bar of bytes instead, and keeps `downloading` current.
    """
    from huggingface_hub.utils.tqdm import tqdm
    from tqdm import tqdm as own_bar  # the hub's are off once an encoder has loaded

    download = Download(repository)
    in_bytes: list[Any] = []  # there is one for the network, and one for the disk
    style: dict[str, Any] = {"unit": "B", "unit_scale": True, "delay": 1, "miniters": 1}
    shown = own_bar(desc=repository.rpartition("/")[2], **style)
    lock = threading.Lock()  # files arrive in several threads

    class Hidden(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]
            self.counts_bytes, self.counted = options.get("unit") == "B", 0
            if self.counts_bytes:
                in_bytes.append(self)

        def update(self, n: float | None = 1) -> None:
            if self.counts_bytes:
                with lock:
                    self.counted += int(n or 0)
                    shown.total = download.total = int(min(bar.total or 0 for bar in in_bytes))
                    download.done = max(download.done, self.counted)
                    shown.update(download.done - shown.n)

    _downloads.append(download)
    try:
        with shown:
            yield Hidden
    finally:
        _downloads.remove(download)


def _is_whole(folder: Path) -> bool:
    if shards := sorted(folder.glob("model-*-of-*.safetensors")):
        return len(shards) == int(shards[0].stem.rpartition("-")[2])
    return any((folder / name).exists() for name in _WEIGHTS)


def _download_failure(repository: str, error: Exception) -> ModelError:
    detail = (str(error).strip().splitlines() or [type(error).__name__])[0][:160]
    return ModelError(
        f"Could not download {repository} ({detail}). Check its name, the free disk space and "
        "that huggingface.co can be reached, then run again: finished files are kept. "
        "docs/install.md shows how to set up a machine that has no internet."
    )
