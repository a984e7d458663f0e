"""strace sees native libraries and worker processes too. It fails their calls, so none is sent."""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HUB_CACHE
from support import ELVA, SPEECH, scores

CALLS = "connect,sendto,sendmsg,sendmmsg"
STRACE = ("strace", "-f", "-qq", "--seccomp-bpf", "-o", "calls.txt", "-e", f"trace={CALLS}")
SWITCHES = re.compile(r"TELEMETRY|OFFLINE|DO_NOT_TRACK|^XDG_|^(\w+_)?CI$|^GITHUB_ACTIONS$")


@pytest.fixture
def watched(own_home, tmp_path):
    """Runs a command as a new user, and gives its internet calls and the files left at home."""
    if not shutil.which("strace") or subprocess.run([*STRACE, "true"], check=False).returncode:
        pytest.skip("strace is missing, or may not trace here")
    user = tmp_path / "user"
    user.mkdir()
    environment = {name: value for name, value in os.environ.items() if not SWITCHES.search(name)}
    environment |= {"HOME": str(user), "HF_HUB_CACHE": HF_HUB_CACHE}

    def run(*command):
        refuse = ("-e", f"inject={CALLS}:error=ENETUNREACH")
        subprocess.run([*STRACE, *refuse, *command], env=environment, check=True)
        calls = Path("calls.txt").read_text(errors="replace").splitlines()
        left = [path for path in user.rglob("*") if path.is_file()]
        return [call for call in calls if "AF_INET" in call], left

    return run


def test_the_watch_sees_a_connection(watched):
    with socket.create_server(("127.0.0.1", 0)) as server:
        program = f"import socket; socket.socket().connect_ex({server.getsockname()})"
        assert len(watched(sys.executable, "-c", program)[0]) == 1


@pytest.mark.usefixtures("scored_samples")  # which fetches the models
def test_a_run_with_its_models_opens_no_connection(watched):
    assert watched(*ELVA, "score", SPEECH, "--asr", "base", "--out", "out") == ([], [])
    assert scores("out")[0]["status"] == "scored"


def test_the_python_api_starts_no_telemetry(watched):
    program = f"""import elva
class Deaf:
    fingerprint = "deaf"
    def transcribe(self, clips): return [elva.Transcript("hello") for _ in clips]
(heard,) = elva.Transcribe(Deaf())([elva.Response(audio=elva.Recording({str(SPEECH)!r}))])
assert heard.transcript == "hello"
"""
    assert watched(sys.executable, "-c", program) == ([], [])
