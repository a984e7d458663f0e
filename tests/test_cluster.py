"""Real schedulers and workers, started as docs/cluster.md says, on this machine's loopback only."""

import contextlib
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest
from distributed import Client, KilledWorker
from faults_support import cached, wait_for
from support import HEADER, ROOT, SPEECH, scores, write_table

from elva import ElvaError, Pipeline, Recording, Response, Transcribe
from elva.asr.whisper.model import Whisper
from elva.pipelines.cluster import _Watch
from elva.pipelines.core import WINDOW
from elva.pipelines.job import ScoringJob

MANUAL = (ROOT / "docs" / "cluster.md").read_text().replace("\\\n", "")
ANSWER = (1, "hero", "definition", "someone who is brave")


class Cluster:
    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = str(free.getsockname()[1])
        self.address = f"tcp://127.0.0.1:{self.port}"
        self.started = []

    def start(self, kind, *options):
        (line,) = re.findall(rf"^    (dask {kind} .*)", MANUAL, re.MULTILINE)
        assert "--host 127.0.0.1" in line  # or Dask would probe an outside address for its own
        command = [sys.executable, "-m", *line.replace("8786", self.port).split(), *options]
        self.started.append(psutil.Popen(command, stderr=subprocess.DEVNULL))
        return self.started[-1]

    def processes(self):
        return [p for top in self.started if top.poll() is None for p in family(top)]


def family(process):
    return [process, *process.children(recursive=True)]


def kill(*processes):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


def whispers(worker):
    with contextlib.suppress(psutil.NoSuchProcess):
        return [p for p in family(worker) if "elva.asr.whisper.worker" in p.cmdline()]


def memory(worker):
    return sum(process.memory_info().rss for process in family(worker))


@pytest.fixture
def cluster(own_home, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "1")  # of 3, for speed
    cluster = Cluster()
    cluster.start("scheduler")
    try:
        with Client(cluster.address, timeout=180, set_as_default=False) as cluster.client:
            yield cluster
    finally:
        kill(*cluster.processes())


def test_documented_workers_give_the_same_rows_when_one_is_killed(elva, many_clips, cluster):
    command, unbroken = many_clips
    workers = [cluster.start("worker"), cluster.start("worker")]
    cluster.client.wait_for_workers(2, timeout=180)
    sockets = [c for process in cluster.processes() for c in process.net_connections()]
    assert {connection.laddr.ip for connection in sockets} == {"127.0.0.1"}
    with ThreadPoolExecutor() as pool:
        run = pool.submit(elva, *command, "--scheduler", cluster.address)
        wait_for(lambda: run.done() or any(map(whispers, workers)))
        victim, survivor = sorted(workers, key=lambda worker: not whispers(worker))
        kill(*family(victim))
        assert "Warning" not in run.result().stderr
    assert scores("out") == unbroken

    # It has gone from Whisper to the encoders. The next run takes it back.
    assert whispers(survivor) == []
    with_encoders = memory(survivor)
    clip = Response(audio=Recording(str(SPEECH), 0.01))
    ScoringJob(Pipeline(Transcribe(Whisper("tiny"))), cluster.address).run([clip])
    (whisper,) = whispers(survivor)
    assert memory(survivor) - memory(whisper) < with_encoders / 2


def test_with_no_workers_it_says_so_and_gives_up(elva, many_clips, cluster, own_home, monkeypatch):
    command, _ = many_clips
    command = (*command, "--scheduler", cluster.address)
    monkeypatch.setenv("ELVA_WORKER_WAIT", "soon")
    assert "whole number of seconds" in elva(*command, status=2).stderr
    monkeypatch.setenv("ELVA_WORKER_WAIT", "0")
    waiting = "Waiting up to 0 s for a worker: the scheduler has no workers.*Gave up"
    assert re.search(waiting, elva(*command, status=2).stderr, re.DOTALL)

    worker = cluster.start("worker")
    cluster.client.wait_for_workers(1, timeout=180)
    with ThreadPoolExecutor() as pool:
        run = pool.submit(elva, *command, status=2)
        wait_for(lambda: run.done() or len(cached(own_home)) >= WINDOW)
        kill(*family(worker))
        assert re.search(waiting, run.result().stderr, re.DOTALL)
    assert len(cached(own_home)) >= WINDOW
    assert not Path("out/scores.csv").exists()


def test_workers_with_too_little_memory_are_named_and_score_nothing(elva, cluster, monkeypatch):
    command = ("score", write_table("typed.csv", HEADER, ANSWER), "--scheduler", cluster.address)
    worker = cluster.start("worker", "--memory-limit", "300MB")
    said = elva(*command, status=2).output
    assert "limited to 0.3 GB" in said and "lack of memory" in said
    assert [(row["status"], row["score"]) for row in scores("typed-results")] == [("error", "")]
    kill(*family(worker))

    cluster.start("worker", "--memory-limit", "10MB", "--no-nanny")  # so paused, and not stopped
    workers = _Watch(cluster.client, 0).workers
    wait_for(lambda: [worker["status"] for worker in workers()] == ["paused"])
    monkeypatch.setenv("ELVA_WORKER_WAIT", "0")
    assert "Gave up after 0 s: Dask has paused every worker" in elva(*command, status=2).stderr


def test_one_fatal_window_is_its_own_errors_and_three_end_the_run():
    watch = _Watch(None, 0)
    watch._wait = Mock(side_effect=KilledWorker("task", None, 3))
    for _ in range(2):
        (record,) = watch.result([Response()], None)
        assert (record.status, record.score) == ("error", None)
    with pytest.raises(ElvaError, match="lack of memory"):
        watch.result([Response()], None)
