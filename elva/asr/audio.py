"""Decode any recording to 16 kHz mono. Damage is an error or a doubt, and never silence."""

import functools
import hashlib
import io
import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO, cast

import numpy as np

from elva import archives
from elva.doubts import CUT_OFF
from elva.errors import AudioError
from elva.records import Floats, Recording, Waveform

RATE = 16_000
MAX_HOURS = 3
_SHORTEST = RATE // 10
# Left open, FFmpeg would follow a playlist named `.wav` to other files or to the network.
_CONTAINERS = "wav,w64,mp3,mov,aac,ogg,flac,matroska,webm,amr,asf,aiff,caf,au,avi"


@dataclass(frozen=True)
class Audio:
    samples: Floats
    doubts: tuple[str, ...] = ()


def digest(source: Recording | Waveform) -> str:
    """Identifies audio by content, so that a renamed file is still known."""
    if isinstance(source, Waveform):
        samples = _as_array(source)
        return hashlib.sha256(
            f"{source.rate}{samples.shape}".encode() + samples.tobytes()
        ).hexdigest()
    return _file_digest(source.path, _stamp(source.path))


def load(source: Recording | Waveform) -> Audio:
    if isinstance(source, Waveform):
        audio = Audio(_from_memory(source))
    else:
        audio = _decode(source.path, _stamp(source.path))
        start, length = source.start or 0, len(audio.samples) / RATE
        if start >= length or (source.end is not None and source.end <= start):
            raise AudioError(
                f"The start time is after the end (the recording lasts {length:.1f} s)."
            )
        end = None if source.end is None else round(source.end * RATE)
        audio = replace(audio, samples=audio.samples[round(start * RATE) : end])
    if len(audio.samples) < _SHORTEST:
        raise AudioError("The recording is shorter than a tenth of a second.")
    return audio


def as_wav(source: Recording) -> bytes:
    """The recording as a WAV that every browser plays, loud enough to hear."""
    import soundfile

    samples = load(source).samples
    samples = samples - samples.mean()
    stream = io.BytesIO()
    gain = min(30.0, 0.9 / max(float(np.abs(samples).max()), 1e-9))
    soundfile.write(stream, samples * gain, RATE, format="WAV", subtype="PCM_16")
    return stream.getvalue()


def has_sound(path: str) -> bool:
    """Whether the file `path` holds a sound track, whatever it is called."""
    try:
        _stamp(path)
        with _open(path) as stream, _container(stream):
            return True
    except AudioError:
        return False


def _stamp(path: str) -> tuple[int, int]:
    try:
        size, version = archives.stamp(Path(path))
    except OSError as error:
        raise AudioError(f"Cannot open the recording: {error.strerror}.") from error
    if size == 0:
        raise AudioError("The file is empty: the recording was not saved.")
    return size, version


def _open(path: str) -> BinaryIO:
    try:
        return archives.open_file(Path(path))
    except OSError as error:
        raise AudioError(f"Cannot open the recording: {error.strerror}.") from error


@functools.lru_cache(maxsize=64)
def _file_digest(path: str, stamp: tuple[int, int]) -> str:
    with _open(path) as stream:
        if stamp[0] > 500_000_000:  # refuse an overlong file before reading all of it
            _check_length(stream)
        return hashlib.file_digest(cast(io.BufferedIOBase, stream), "sha256").hexdigest()


def _container(stream: BinaryIO, **options: str) -> Any:
    import av

    stream.seek(0)
    try:
        options |= {"format_whitelist": _CONTAINERS}
        container = av.open(stream, "r", container_options=options, metadata_errors="ignore")
    except (av.FFmpegError, OSError, ValueError) as error:
        raise AudioError("The file is not audio, or is too damaged to read.") from error
    if not container.streams.audio:
        container.close()
        raise AudioError("The file has no sound track.")
    return container


def _stated_seconds(container: Any) -> float:
    """How long the file says that its sound is, or 0 if it does not say."""
    track = container.streams.audio[0]
    # Bare AAC, AMR and MP3 without its header state no length. FFmpeg guesses one from the size of
    # the first frames, and is far out if they are silent.
    bare = container.format.name in ("aac", "amr")
    if bare or (container.format.name == "mp3" and not track.start_time):
        return 0
    if track.duration and track.time_base:  # a video's picture may outlast its sound
        return float(track.duration * track.time_base)
    return float(container.duration or 0) / 1e6


def _check_length(stream: BinaryIO) -> None:
    with _container(stream) as container:
        _within_limit(_stated_seconds(container))
    stream.seek(0)


def _within_limit(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise AudioError(f"The recording is over the limit of {MAX_HOURS} hours. Split it.")


@functools.lru_cache(maxsize=1)  # the answers cut from one long recording come together
def _decode(path: str, stamp: tuple[int, int]) -> Audio:
    import av

    with _open(path) as stream:
        header = _wav_header(stream, stamp[0])
        doubts = (CUT_OFF,) if header == "cut off" else ()
        blocks: list[Floats] = []
        skipped: list[Exception] = []
        with _container(
            stream, **({"ignore_length": "1"} if header == "stale" else {})
        ) as container:
            promised = 0 if header else _stated_seconds(container)
            _within_limit(promised)
            try:
                for block in _mono_blocks(_frames(container, skipped)):
                    blocks.append(block)
                    _within_limit(len(blocks) * 10)
            except (av.FFmpegError, ValueError) as error:
                raise AudioError("The recording is damaged part of the way through.") from error
    if not blocks:
        raise AudioError("The file has a header but no sound: the recording was not saved.")
    samples = np.concatenate(blocks)
    if skipped or len(samples) / RATE < 0.9 * promised - 0.5:
        doubts = (CUT_OFF,)
    return Audio(samples, doubts)


def _frames(container: Any, skipped: list[Exception]) -> Iterator[Any]:
    """One damaged packet should not cost the rest of a session."""
    import av

    for packet in container.demux(audio=0):
        try:
            yield from packet.decode()
        except av.FFmpegError as error:
            skipped.append(error)


def _wav_header(stream: BinaryIO, size: int) -> str:
    """`stale` if a WAV holds more sound than its header says, `cut off` if less, else empty."""
    start = stream.read(12)
    if start[:4] != b"RIFF" or start[8:] != b"WAVE":
        return ""
    while len(chunk := stream.read(8)) == 8:
        name, length = struct.unpack("<4sI", chunk)
        end = stream.tell() + length
        if name == b"data" and end > size:
            return "stale" if length >= 0x7FFF0000 else "cut off"  # streams write the largest size
        stream.seek(end + length % 2)
        if name == b"data":
            after = stream.read(8)
            if len(after) < 8 or after.startswith((b"ID3", b"TAG")):
                return ""
            fits = struct.unpack("<I", after[4:])[0] <= size - stream.tell() + 1
            return "" if fits and after[:4].rstrip(b" _").isalnum() else "stale"
    return ""


def _mono_blocks(frames: Iterator[Any]) -> Iterator[Floats]:
    """About ten seconds at a time, so that only mono audio is ever held whole."""
    import av

    resampler = av.AudioResampler(format="fltp", rate=RATE)
    pending: list[Any] = []
    held = 0
    for frame in frames:
        for converted in resampler.resample(frame):
            pending.append(converted.to_ndarray())
            held += converted.samples
        if held >= 10 * RATE:
            yield _mono(np.hstack(pending))
            pending, held = [], 0
    pending += [converted.to_ndarray() for converted in resampler.resample(None)]
    if pending:
        yield _mono(np.hstack(pending))


def _mono(channels: Floats) -> Floats:
    if not np.isfinite(channels).all():
        raise AudioError("The recording holds invalid samples (NaN or infinity).")
    mixed, levels = channels.mean(0), channels.std(1)
    # Channels of opposite polarity cancel, and a dead channel only adds noise.
    return np.asarray(channels[levels.argmax()] if mixed.std() < 0.6 * levels.max() else mixed)


def _as_array(waveform: Waveform) -> Floats:
    samples = waveform.samples
    array = np.asarray(samples.detach().cpu() if hasattr(samples, "detach") else samples)
    if (
        array.ndim not in (1, 2)
        or not array.size
        or array.dtype.kind not in "iuf"
        or waveform.rate < 1
    ):
        raise AudioError("A waveform must be numbers in one or two dimensions, with its rate.")
    scale = 2.0 ** (8 * min(array.itemsize, 4) - 1) if array.dtype.kind in "iu" else 1
    channels = np.atleast_2d(array / scale).astype(np.float32)
    return channels.T if len(channels) > channels.shape[1] else channels


def _from_memory(waveform: Waveform) -> Floats:
    import av

    mono = _mono(_as_array(waveform))
    _within_limit(len(mono) / waveform.rate)
    frame = av.AudioFrame.from_ndarray(
        np.ascontiguousarray(mono[None]), format="flt", layout="mono"
    )
    frame.sample_rate = int(waveform.rate)
    return np.concatenate([np.zeros(0, np.float32), *_mono_blocks(iter([frame]))])
