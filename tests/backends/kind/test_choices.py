"""Which engine, image and kind program are chosen. The engines here are scripts; test_real.py has a real one."""

import hashlib
import json
import shlex
import sys

import pytest

from kubematrix import backends
from kubematrix.backends.base import BackendOptions
from kubematrix.backends.kind import engine, published
from kubematrix.backends.kind.program import kind_program
from kubematrix.backends.selection import select
from kubematrix.binaries import host, tools
from kubematrix.files import data_file
from kubematrix.model.errors import Unavailable
from kubematrix.model.versions import OLDEST, Version, parse_selectors
from tests.support.product import ROOT, run

DOCKER = {"OSType": "linux", "CgroupVersion": "2"}
PODMAN = {"host": {"cgroupVersion": "v2", "security": {"rootless": True}}}
RELEASES = "/kubernetes-sigs/kind/releases"
V = Version.parse


@pytest.fixture
def install(tmp_path, monkeypatch, empty_cache):
    """Puts a script on an otherwise empty PATH."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.delenv("KIND_EXPERIMENTAL_PROVIDER", raising=False)

    def write(name, script):
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)

    return write


@pytest.fixture
def github(mirror, monkeypatch):
    monkeypatch.setenv("KUBEMATRIX_GITHUB_MIRROR", mirror.url)
    return mirror.files


def answering(info, built=""):
    return f"case $1 in info) echo {shlex.quote(json.dumps(info))};; images) echo {built};; *) echo id;; esac"


def feed(notes):
    """As GitHub writes it: newest first, with the notes as escaped HTML."""
    entries = [
        f'<entry><link rel="alternate" href="https://example.com{RELEASES}/tag/v{kind}"/><content type="html">'
        + "".join(f"&lt;code&gt;kindest/node:v{release}@sha256:{digit * 64}&lt;/code&gt;" for release, digit in images)
        + "</content></entry>"
        for kind, images in notes.items()
    ]
    return f"<feed>{''.join(entries)}</feed>".encode()


def publish_kind(github, version, checksum_of=None):
    name, script = f"kind-{host.go_os()}-{host.go_arch()}", f"#!/bin/sh\necho kind v{version}\n".encode()
    github[f"{RELEASES}/download/v{version}/{name}"] = script
    digest = hashlib.sha256(checksum_of or script).hexdigest()
    github[f"{RELEASES}/download/v{version}/{name}.sha256sum"] = f"{digest}  {name}\n".encode()


def test_auto_takes_kind_only_where_an_engine_answers(install, monkeypatch):
    monkeypatch.setattr(tools, "control_plane_obstacle", lambda isolated: None)
    assert backends.choose("auto", BackendOptions()).name == "native"
    with pytest.raises(Unavailable, match="docker is not installed"):
        backends.choose("auto", BackendOptions(node_image="mine"))
    install("docker", "echo no daemon >&2; exit 1")
    install("podman", answering(PODMAN))
    chosen = backends.choose("auto", BackendOptions())
    assert (chosen.name, chosen.engine.env["KIND_EXPERIMENTAL_PROVIDER"]) == ("kind", "podman")
    install("docker", answering(DOCKER))
    assert engine.find()[0].name == "docker"


@pytest.mark.parametrize(
    ("script", "remedy"),
    [
        ("echo Cannot connect >&2; exit 1", "Cannot connect.*Start Docker"),
        ("echo permission denied >&2; exit 1", "Join the group docker"),
        ("echo nonsense", "Start Docker"),
        ("echo null", "Start Docker"),
        (answering({"ServerErrors": ["no daemon"]}), "no daemon.*Start Docker"),
        (answering({"OSType": "windows"}), "Switch it to Linux containers"),
        (answering({"OSType": "linux", "SecurityOptions": ["name=rootless"]}), "needs cgroup v2"),
    ],
)
def test_preflight_names_the_remedy(install, script, remedy):
    install("docker", script)
    with pytest.raises(Unavailable, match=f"{remedy}.*podman is not installed"):
        backends.choose("kind", BackendOptions())


def test_an_engine_on_another_machine_is_refused(install, monkeypatch):
    install("docker", answering(DOCKER))
    monkeypatch.setenv("DOCKER_HOST", "ssh://builder.invalid")
    with pytest.raises(Unavailable, match="on another machine"):
        engine.find()


def test_a_cluster_keeps_to_the_engine_that_made_it(monkeypatch):
    monkeypatch.setenv("DOCKER_CONTEXT", "another")
    env = engine.Engine("docker", "unix:///first.sock").env
    assert (env["DOCKER_HOST"], env.get("DOCKER_CONTEXT")) == ("unix:///first.sock", None)


def test_the_list_has_every_minor_and_is_as_its_script_writes_it():
    images = published.bundled()
    assert {release.minor for release in images} == set(range(OLDEST.minor, max(images).minor + 1))
    assert {len(bytes.fromhex(image.name.rpartition(":")[2])) for image in images.values()} == {32}
    assert published.as_toml(images) == data_file("kind-images.toml").read_text()


def test_a_built_image_comes_first_and_no_other_release_is_ever_taken(install):
    install("docker", answering(DOCKER, built="v1.32.3"))
    backend = backends.named("kind")
    assert [str(backend.resolve(V(wanted))) for wanted in ("1.32", "1.32.2", "1.19")] == ["1.32.3", "1.32.2", "1.19.16"]
    with pytest.raises(Unavailable, match=r"(?s)no image of 1\.32\.99.*images of: .*1\.32\.3"):
        backend.resolve(V("1.32.99"))


@pytest.mark.parametrize(
    ("info", "oldest", "reason"),
    [(DOCKER, "1.19", "cgroup v2"), (DOCKER | {"SecurityOptions": ["name=rootless"]}, "1.22", "rootless")],
)
def test_a_release_that_the_engine_cannot_run_is_skipped_in_a_range(install, info, oldest, reason):
    install("docker", answering(info))
    selection = select(backends.named("kind"), parse_selectors(["1.17..1.22"]))
    assert min(selection.releases).line == V(oldest)
    assert all(reason in skipped.reason for skipped in selection.skipped)


def test_cgroup_v1_runs_the_oldest_release(install):
    install("docker", answering(DOCKER | {"CgroupVersion": "1"}))
    assert backends.named("kind").resolve(OLDEST).line == OLDEST


def test_notes_that_misname_a_listed_image_are_not_believed(github):
    notes = feed({"0.24.0": [("1.27.17", "a"), ("1.30.4", "b")]})
    github[f"{RELEASES}.atom"] = notes.replace(b"a" * 64, published.bundled()[V("1.27.16")].sha256.encode())
    assert list(published.announced()) == [V("1.30.4")]


def test_a_minor_newer_than_the_list_comes_with_its_own_kind(install, github):
    install("docker", answering(DOCKER))
    install("kind", "echo kind v0.31.0 go1.25 linux/amd64")
    github[f"{RELEASES}.atom"] = feed({"0.91.0": [("1.90.1", "b")], "0.90.0": [("1.90.0", "0"), ("1.90.1", "a")]})
    publish_kind(github, "0.91.0")
    backend = backends.named("kind")
    assert (backend.minors()[-1], backend.resolve(V("1.90"))) == (V("1.90"), V("1.90.1"))
    kind, image, _ = backend.ingredients(V("1.90.1"))
    assert image == f"docker.io/kindest/node:v1.90.1@sha256:{'b' * 64}"
    assert "v0.91.0" in kind.read_text()


def test_the_kind_on_path_serves_if_it_is_new_enough(install, tmp_path):
    install("kind", "echo kind v0.32.0 go1.25 linux/amd64")
    assert kind_program(V("0.31.0")) == tmp_path / "bin/kind"
    with pytest.raises(Unavailable, match=r"kind 0\.33\.0 is unavailable.*on PATH"):
        kind_program(V("0.33.0"))


def test_a_kind_with_the_wrong_checksum_is_refused(install, github):
    publish_kind(github, "0.90.0", checksum_of=b"other")
    with pytest.raises(Unavailable, match="SHA-256"):
        kind_program(V("0.90.0"))


def test_refreshing_adds_to_the_list_or_leaves_it_alone(github, tmp_path):
    command, env = [ROOT / "scripts/ci/refresh-kind-images", "list.toml"], {"KUBEMATRIX_VENV": sys.prefix}
    github[f"{RELEASES}.atom"] = feed({"0.91.0-alpha": [("1.91.0", "c")], "0.90.0": [("1.90.0", "a")]})
    assert run(command, tmp_path, env).status == 0
    wanted = data_file("kind-images.toml").read_text() + f'"1.90.0" = {{ kind = "0.90.0", sha256 = "{"a" * 64}" }}\n'
    assert (tmp_path / "list.toml").read_text() == wanted
    github[f"{RELEASES}.atom"] = b"<html>Sign in</html>"
    assert "names no node image" in run(command, tmp_path, env).stderr
    assert (tmp_path / "list.toml").read_text() == wanted
