"""Convert a Whisper checkpoint for CTranslate2, once."""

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


def hub_name(name: str) -> str:
    """OpenAI's model for a `name` like `small` or `whisper-small`. Any other is left as it is."""
    size = name.removeprefix("whisper-")
    return f"openai/whisper-{size}" if _SIZE.fullmatch(size) else name


def converted(name: str) -> Path:
    """The folder of the int8 model for `name`, which is a size, a hub id or a folder."""
    source = hub_name(name)
    target = models_folder() / f"{Path(hub.split_name(source)[0]).name}-{hub.revision_of(source)}"
    if target.is_dir():
        return target
    checkpoint = hub.fetch(source)
    if (checkpoint / "model.bin").exists():
        if not (checkpoint / "tokenizer.json").exists():  # faster-whisper would download one
            raise ModelError(f"{checkpoint} needs the model's tokenizer.json beside model.bin.")
        return checkpoint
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

    if transformers.AutoConfig.from_pretrained(checkpoint).model_type != "whisper":
        sys.exit("it is another kind of model")
    TransformersConverter(str(checkpoint)).convert(str(output), quantization="int8")
    tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint)
    tokenizer.backend_tokenizer.save(str(output / "tokenizer.json"))
    transformers.AutoFeatureExtractor.from_pretrained(checkpoint).save_pretrained(output)


if __name__ == "__main__":
    _convert(Path(sys.argv[1]), Path(sys.argv[2]))
