"""The frozen text encoder that the vocabulary scorer and the readability grader share."""

import functools
import hashlib
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from elva import hub
from elva.devices import Device
from elva.errors import ModelError
from elva.progress import progress
from elva.records import Floats
from elva.scoring.vector_cache import VectorCache

if TYPE_CHECKING:
    import torch

log = logging.getLogger(__name__)

Text = str | tuple[str, str]
ANSWER_CACHE = "answers"
PASSAGE_CACHE = "passages"
_TOKENS_PER_BATCH = 1024


@dataclass(frozen=True)
class Encoder:
    """Turns texts, or pairs of texts, into vectors with any Hugging Face encoder.

    A pooling is `mean:LAYER` or `cls:LAYER` (layer -1 is the last), or `logits` for a model with
    a classification head. torch is imported only when a text is not in the cache.
    """

    name: str
    poolings: tuple[str, ...] = ("mean:-1",)
    max_tokens: int = 128
    cache: str = ANSWER_CACHE
    device: str = "auto"
    arithmetic: ClassVar[tuple[str, ...]] = ()  # what else makes its vectors differ, for the cache

    def embed(self, texts: Sequence[Text]) -> Floats:
        """One row a text: the poolings side by side."""
        return np.hstack(self.embed_each(texts))

    def embed_each(self, texts: Sequence[Text]) -> list[Floats]:
        """One matrix a pooling."""
        model = (hub.revision_of(self.name), self.max_tokens, *self.arithmetic)
        keys = {
            text: [hashlib.sha256(repr((model, p, text)).encode()).digest() for p in self.poolings]
            for text in texts
        }
        cache = VectorCache(self.cache)
        vectors = cache.get([key for row in keys.values() for key in row])
        missing = [text for text, row in keys.items() if any(key not in vectors for key in row)]
        quiet = len(missing) < 300 or not log.isEnabledFor(logging.INFO)
        with progress("Encoding", "texts", total=len(missing), disable=quiet) as bar:
            for batch in self._batches(missing):
                pooled = self._encode(batch)
                fresh = {
                    key: matrix[row]
                    for row, text in enumerate(batch)
                    for key, matrix in zip(keys[text], pooled, strict=True)
                }
                cache.put(fresh)
                vectors.update(fresh)
                bar.update(len(batch))
        return [
            np.array([vectors[keys[text][column]] for text in texts], np.float32)
            for column in range(len(self.poolings))
        ]

    @property
    def tokenizer(self) -> Any:
        return _tokenizer(self.name)

    def network(self, device: str) -> Any:
        layers = [int(p.partition(":")[2] or -1) for p in self.poolings]
        depth = None if min(layers) < 0 else max(layers)
        return _network(self.name, "logits" in self.poolings, depth, device)

    def tokenize(self, texts: Sequence[Text], **options: Any) -> Any:
        limit = min(self.max_tokens, 512)
        return self.tokenizer(list(texts), truncation=True, max_length=limit, **options)

    def pool(self, output: Any, mask: "torch.Tensor") -> list["torch.Tensor"]:
        """Pool a forward pass. Gradients flow through this, so explanations use it too."""
        pooled = []
        for pooling in self.poolings:
            kind, _, layer = pooling.partition(":")
            if kind == "logits":
                pooled.append(output.logits)
            elif kind == "cls":
                pooled.append(output.hidden_states[int(layer)][:, 0])
            elif kind == "mean":
                total = (output.hidden_states[int(layer)] * mask[..., None]).sum(1)
                pooled.append(total / mask.sum(1, keepdim=True))
            else:
                raise ModelError(f"Unknown pooling {pooling!r}: use mean:N, cls:N or logits.")
        return pooled

    def _batches(self, texts: list[Text]) -> Iterator[list[Text]]:
        """Texts of like length together, so that little time goes on padding."""
        if not texts:
            return
        lengths = [len(ids) for ids in self.tokenize(texts)["input_ids"]]
        batch: list[Text] = []
        for index in np.argsort(lengths, kind="stable"):
            if batch and (len(batch) + 1) * lengths[index] > _TOKENS_PER_BATCH:
                yield batch
                batch = []
            batch.append(texts[index])
        yield batch

    def _encode(self, texts: list[Text]) -> list[Floats]:
        return device_for(self.device).run(functools.partial(self._forward, texts))

    def _forward(self, texts: list[Text], device: str) -> list[Floats]:
        import torch

        network = self.network(device)
        inputs = self.tokenize(texts, padding=True, return_tensors="pt").to(device)
        with torch.inference_mode():
            output = network(**inputs, output_hidden_states=True)
            # Rounded as the cache rounds, so that a rerun gives the same scores.
            return [p.half().cpu().numpy() for p in self.pool(output, inputs["attention_mask"])]


@functools.cache
def device_for(wanted: str) -> Device:
    return Device(wanted)


def load_pretrained(loader: str, name: str) -> Any:
    folder = hub.fetch(name)
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        if loader == "AutoTokenizer":
            return transformers.AutoTokenizer.from_pretrained(folder, local_files_only=True)
        network, report = getattr(transformers, loader).from_pretrained(
            folder, local_files_only=True, output_loading_info=True, dtype="float32"
        )
    except Exception as error:
        raise ModelError(f"Cannot load the encoder in {folder}: {error}") from error
    # transformers fills missing weights with random ones. Only the unused pooler may be missing.
    if untrained := sorted(k for k in report["missing_keys"] if not k.startswith("pooler.")):
        raise ModelError(f"{name} has no trained weights for {untrained[0]}.")
    return network


@functools.cache
def _tokenizer(name: str) -> Any:
    return load_pretrained("AutoTokenizer", name)


@functools.cache
def _network(name: str, with_head: bool, depth: int | None, device: str) -> Any:
    network = load_pretrained(
        "AutoModelForSequenceClassification" if with_head else "AutoModel", name
    )
    stack = getattr(network, "encoder", None)
    if depth is not None and stack is not None and hasattr(stack, "layer"):
        stack.layer = stack.layer[:depth]  # later layers would be computed and thrown away
    return network.eval().requires_grad_(False).to(device)
