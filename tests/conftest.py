"""pytest loads this for the catalogue too, so it must load without the development dependencies."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.mirror import Mirror

with suppress(ModuleNotFoundError):
    from hypothesis import settings

    settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
    settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def nothing_of_the_users(tmp_path_factory):
    """No test reaches the user's kubeconfig or container engine, or a download site other than the registries."""
    nowhere = tmp_path_factory.mktemp("nowhere")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KUBECONFIG", str(nowhere / "kubeconfig"))
        patch.setenv("DOCKER_HOST", f"unix://{nowhere}/docker.sock")
        patch.setenv("CONTAINER_HOST", f"unix://{nowhere}/podman.sock")
        patch.delenv("PYTEST_ADDOPTS", raising=False)  # meant for this run, not for those that it starts
        patch.delenv("SUDO_UID", raising=False)  # the checkout is handed back once, at the end
        patch.setenv("KUBEMATRIX_MIRROR", "none")
        patch.setenv("KUBEMATRIX_GITHUB_MIRROR", "none")
        patch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
        yield


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """A cache of the test's own, with conda-forge switched off."""
    monkeypatch.setenv("KUBEMATRIX_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("KUBEMATRIX_CONDA_CHANNEL", "none")
    return tmp_path / "cache"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """A warm cache in which only this test has clusters. The test fails if any trace of one is left."""
    from tests.support import host

    folder = host.private_cache(tmp_path / "cache")
    monkeypatch.setenv("KUBEMATRIX_CACHE", str(folder))
    yield folder
    host.assert_nothing_left(folder, seconds=30)


@pytest.fixture
def mirror(monkeypatch):
    with Mirror() as server:
        monkeypatch.setenv("KUBEMATRIX_MIRROR", server.url)
        yield server
