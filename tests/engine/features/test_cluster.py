"""With a real scheduler and real worker processes, all on loopback."""

import json
import socket
import subprocess
import sys
import time

import pytest
from distributed import Client

from tests.pictures import write_scenes, write_video
from tileviz.cli.main import main
from tileviz.engine.errors import Cancelled
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import fit_vocabulary
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.progress import Progress
from tileviz.engine.settings import FeatureSettings


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and a function that starts a worker."""
    processes, details = [], tmp_path / "scheduler.json"

    def start(*arguments):
        local = [
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            details,
        ]
        processes.append(
            subprocess.Popen([sys.executable, "-m", "dask", *arguments, *local], stderr=subprocess.DEVNULL)
        )
        return processes[-1]

    start("scheduler", "--port", "0")
    while not (details.exists() and details.read_text().rstrip().endswith("}")):
        assert processes[0].poll() is None
        time.sleep(0.1)
    yield json.loads(details.read_text())["address"], lambda: start("worker", "--nthreads", "1", "--no-nanny")
    for process in processes:
        process.kill()
        process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_local_results(cluster, tmp_path, monkeypatch):
    address, start_worker = cluster
    workers = [start_worker(), start_worker()]
    write_video(write_scenes(tmp_path / "data", count=60) / "day" / "clip.mp4")
    samples = open_dataset(tmp_path / "data").samples
    samples[3].path.write_bytes(b"no longer a picture")
    vocabulary, runs = fit_vocabulary(samples, FeatureSettings(words=32)), []
    with Client(address) as client:
        client.wait_for_workers(2, 90)

    reported = set()

    class Killing(Progress):
        def report(self, stage, done, total):
            if stage == "Extracting features":
                reported.add((done, total))
                if done == 3:
                    workers[0].kill()
                    workers[0].wait()

    for name, scheduler, progress in (("cluster", address, Killing()), ("local", None, Progress())):
        monkeypatch.setenv("TILEVIZ_CACHE", str(tmp_path / name))
        encoded = encode_samples(samples, vocabulary, scheduler, progress)
        entries = {path.name: path.read_bytes() for path in (tmp_path / name).glob("codes/*/*")}
        runs.append((encoded.ready, encoded.problems, entries))
    assert reported == {(done, len(reported)) for done in range(len(reported))}
    assert [worker.poll() is None for worker in workers] == [False, True]
    assert runs[0] == runs[1] and (len(runs[0][1]), len(runs[0][2])) == (1, 120)


def test_waiting_for_a_worker_says_so_and_can_be_cancelled(cluster, scenes, empty_cache):
    class Impatient(Progress):
        def report(self, stage, done, total):
            if stage == "Waiting for a Dask worker":
                self.cancel()

    samples = open_dataset(scenes).samples
    with pytest.raises(Cancelled):
        encode_samples(samples, fit_vocabulary(samples, FeatureSettings(words=8)), cluster[0], Impatient())


def test_a_scheduler_that_is_not_there_is_one_clear_line(scenes, empty_cache, capsys):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        assert (
            main(
                [
                    "rank",
                    str(scenes),
                    "--words",
                    "8",
                    "--scheduler",
                    "tcp://{}:{}".format(*unanswered.getsockname()),
                ]
            )
            == 2
        )
    assert "Cannot reach the Dask scheduler" in capsys.readouterr().err.splitlines()[-1]
