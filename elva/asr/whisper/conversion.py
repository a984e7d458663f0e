"""Convert a Whisper checkpoint for CTranslate2, once."""

import json
import logging
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from elva import hub
from elva.errors import ModelError
from elva.storage import models_folder

log = logging.getLogger(__name__)

_SIZE = re.compile(r"(tiny|base|small|medium)(\.en)?|large(-v\d)?(-turbo)?")
_AS_IN_FASTER_WHISPER = {"turbo": "large-v3-turbo", "large": "large-v3", "large-v1": "large"}
_NO_TOKENIZER = (
    "its tokenizer is missing or incomplete. Copy tokenizer.json into its folder, from the Whisper "
    "model that it was tuned from."
)


def hub_name(name: str) -> str:
    """OpenAI's model for a `name` like `small` or `whisper-small`. Any other is left as it is."""
    size = name.removeprefix("whisper-")
    size = _AS_IN_FASTER_WHISPER.get(size, size)
    return f"openai/whisper-{size}" if _SIZE.fullmatch(size) else name


def _target(name: str) -> Path:
    source = hub_name(name)
    return models_folder() / f"{Path(hub.split_name(source)[0]).name}-{hub.revision_of(source)}"


def is_ready(name: str) -> bool:
    """Whether `converted` has nothing to download or convert for `name`."""
    return (Path(name) / "model.bin").exists() or _target(name).is_dir()


def converted(name: str) -> Path:
    """The folder of the int8 model for `name`, which is a size, a hub id or a folder."""
    source, target = hub_name(name), _target(name)
    if target.is_dir():
        return target
    checkpoint = hub.fetch(source)
    if (checkpoint / "model.bin").exists():
        if not (checkpoint / "tokenizer.json").exists():  # faster-whisper would download one
            raise ModelError(f"{checkpoint} needs the model's tokenizer.json beside model.bin.")
        return checkpoint
    if not any((checkpoint / name).exists() for name in ("tokenizer.json", "vocab.json")):
        raise ModelError(f"Cannot use {checkpoint} as a Whisper model: {_NO_TOKENIZER}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"):
            if not target.is_dir():
                _convert_apart(checkpoint, target)
    except OSError as error:
        raise ModelError(f"Cannot write {target}: {error.strerror}.") from error
    return target


def _convert_apart(checkpoint: Path, target: Path) -> None:
    log.info("Preparing the speech model. This happens once.")
    for leftover in target.parent.glob(f"{target.name}.partial*"):
        shutil.rmtree(leftover, ignore_errors=True)
    partial = Path(f"{target}.partial{os.getpid()}")
    # The converter imports both torch and CTranslate2, so it gets a process that computes nothing.
    environment = os.environ | {"KMP_DUPLICATE_LIB_OK": "TRUE", "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-P", "-m", __name__, str(checkpoint), str(partial)]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if result.returncode:
        shutil.rmtree(partial, ignore_errors=True)
        cause = (result.stderr.strip().splitlines() or ["it was stopped"])[-1]
        raise ModelError(f"Could not convert {checkpoint} as a Whisper model: {cause}")
    partial.rename(target)


def _convert(checkpoint: Path, output: Path) -> None:
    import transformers
    from ctranslate2.converters import TransformersConverter

    config = transformers.AutoConfig.from_pretrained(checkpoint)
    if config.model_type != "whisper":
        sys.exit("it is another kind of model")
    tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint)
    ids = tokenizer.get_vocab()  # transformers makes do with whichever files it finds
    if ids.get("<|notimestamps|>", 0) < 50_000:
        sys.exit(_NO_TOKENIZER)
    TransformersConverter(str(checkpoint)).convert(str(output), quantization="int8")
    tokenizer.backend_tokenizer.save(str(output / "tokenizer.json"))
    transformers.WhisperFeatureExtractor(config.num_mel_bins).save_pretrained(output)
    # The converter takes these from generation_config.json, which a tuned model may lack.
    standard = {
        "lang_ids": list(range(ids["<|startoftranscript|>"] + 1, ids["<|translate|>"])),
        "suppress_ids": [],
        "suppress_ids_begin": [ids["Ġ"], ids["<|endoftext|>"]],
    }
    settings = json.loads((output / "config.json").read_text())
    settings |= {name: settings.get(name) or value for name, value in standard.items()}
    (output / "config.json").write_text(json.dumps(settings))


if __name__ == "__main__":
    _convert(Path(sys.argv[1]), Path(sys.argv[2]))
