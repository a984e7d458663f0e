import os
import shutil
import signal

import pytest
from click.testing import CliRunner
from hypothesis import settings
from support import SAMPLES

from elva.cli.main import main
from elva.storage import models_folder

pytest_plugins = ["app_support", "faults_support"]

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the commands that tests stop with it.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)

# Converted models are kept between runs. Everything else goes in a temporary home.
os.environ["ELVA_MODELS"] = str(models_folder())


@pytest.fixture(scope="session", autouse=True)
def shared_home(tmp_path_factory):
    os.environ["ELVA_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("ELVA_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def in_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def elva():
    def run(*arguments, status=0, stdin=None):
        result = CliRunner().invoke(main, map(str, arguments), input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        assert "ELVA_DEBUG" not in result.output, "an error that elva did not foresee"
        return result

    return run


@pytest.fixture(scope="session")
def scored_samples(elva, shared_home, tmp_path_factory):
    out = tmp_path_factory.mktemp("samples")
    elva("score", SAMPLES / "recordings", "--asr", "base", "--out", out)
    return out


@pytest.fixture
def results(scored_samples, tmp_path):
    return shutil.copytree(scored_samples, tmp_path / "results")
