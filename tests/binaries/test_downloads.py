import datetime
import hashlib
import io
import os
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from kubematrix import backends
from kubematrix.backends.base import BackendOptions
from kubematrix.backends.selection import select, supported
from kubematrix.binaries import cache, conda, debian, download, host, progress, tools
from kubematrix.binaries.releases import Releases
from kubematrix.files import cache_folder
from kubematrix.model.errors import InputError, Unavailable
from kubematrix.model.versions import Version, parse_selectors
from tests.support.product import kubematrix

pytestmark = pytest.mark.usefixtures("empty_cache")
RELEASE = Version(1, 27, 3)


def fetch():
    return Releases().program(RELEASE, "kubectl")


def selected(text, **options):
    selection = select(backends.named("native", BackendOptions(**options)), parse_selectors([text] if text else []))
    return list(map(str, selection.releases)), [skipped.requested for skipped in selection.skipped]


def test_a_warm_cache_needs_no_network(mirror):
    mirror.publish("1.27.3")
    path = Releases().program(Releases().resolve(Version(1, 27)), "kube-apiserver")
    assert "v1.27.3" in path.read_text()
    offline = Releases("none")
    assert offline.program(offline.resolve(Version(1, 27)), "kube-apiserver") == path


@pytest.mark.parametrize("fault", ["cut", "corrupt", "silent", 503])
def test_a_passing_fault_is_retried_and_a_lasting_one_leaves_nothing(mirror, fault, monkeypatch):
    monkeypatch.setattr(download, "ATTEMPTS", 2)
    monkeypatch.setattr(download, "SILENCE_SECONDS", 1 if fault == "silent" else 30)
    mirror.publish("1.27.3")
    mirror.faults = [fault] * 3
    with pytest.raises(Unavailable, match="can't fetch"):
        fetch()
    assert list(cache_folder("programs").iterdir()) == []
    assert fetch().read_text().endswith("v1.27.3\n")


def test_a_download_waits_as_long_as_it_is_asked_to_or_gives_up(mirror, monkeypatch):
    pauses = []
    monkeypatch.setattr(progress.cancelled, "wait", pauses.append)
    mirror.publish("1.27.3")
    mirror.faults, mirror.retry_after = [429], "3600"
    with pytest.raises(Unavailable, match="asks to wait 3600 s"):
        fetch()
    mirror.faults, mirror.retry_after = [429], "7"
    assert fetch().exists()
    assert pauses == [7]


def test_a_conda_package_is_missing_only_if_the_status_says_so(mirror, monkeypatch, tmp_path):
    monkeypatch.setenv("KUBEMATRIX_CONDA_CHANNEL", mirror.publish_on_conda("tool", "1.2", build="h404a403_0"))
    mirror.faults = [404, 503]
    with pytest.raises(download.NotFound, match="doesn't serve it"):
        conda.unpack(conda.package("tool"), tmp_path)
    conda.unpack(conda.package("tool"), tmp_path)
    assert (tmp_path / "bin/tool").read_text() == "1.2"


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_text("short"),
        lambda path: (path.write_bytes(bytes(path.stat().st_size)), os.utime(path, (1, 1))),
        lambda path: path.chmod(0o644),
        lambda path: (path.parents[1] / ".manifest.json").write_text("{"),
    ],
)
def test_a_damaged_entry_is_fetched_again(mirror, damage):
    mirror.publish("1.27.3")
    damage(fetch())
    assert fetch().read_text().endswith("v1.27.3\n")
    assert mirror.downloads("kubectl") == 2


def test_runs_at_once_download_once(mirror):
    mirror.publish("1.27.3")
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: fetch(), range(4)))) == 1
    assert mirror.downloads("kubectl") == 1


def test_downloads_go_through_the_proxy(mirror, monkeypatch):
    monkeypatch.setenv("http_proxy", mirror.url)
    monkeypatch.setenv("no_proxy", "")
    mirror.files["http://127.0.0.1:1/file"] = b"by proxy"
    assert download.fetch_text("http://127.0.0.1:1/file") == "by proxy"


def test_ranges_report_what_they_lack_and_a_named_version_must_exist(mirror):
    for release in ("1.26.1", "1.28.0", "1.28.2"):
        mirror.publish(release)
    assert selected("1.26..1.28") == (["1.26.1", "1.28.2"], ["1.27"])
    assert selected("1.28,1.28.2,v1.28.0") == (["1.28.0", "1.28.2"], [])
    assert selected("all")[0] == ["1.26.1", "1.28.2"]
    for missing in ("1.26,1.27", "1.28.1", "1.20..1.22"):
        with pytest.raises(Unavailable, match="is unavailable"):
            selected(missing)


def test_a_minor_newer_than_our_data_is_supported(mirror):
    for minor in range(34, 91):
        mirror.publish(f"1.{minor}.1")
    assert selected("supported")[0][-3:] == ["1.88.1", "1.89.1", "1.90.1"]


def test_a_cached_alpha_does_not_make_its_minor_supported(mirror):
    for release in ("1.91.0-alpha.1", *(f"1.{minor}.1" for minor in range(34, 91))):
        mirror.publish(release)
    Releases().program(Version.parse("1.91.0-alpha.1"), "kube-apiserver")
    assert selected("supported")[0][-1] == "1.90.1"


def test_supported_follows_the_end_dates():
    def on(*day):
        return [version.minor for version in supported([], datetime.date(*day))]

    assert on(2026, 10, 27)[:4] == [34, 35, 36, 37]
    assert on(2026, 10, 28)[:3] == [35, 36, 37]


def test_an_own_build_says_its_version(tmp_path):
    (tmp_path / "kube-apiserver").write_text("#!/bin/sh\necho Kubernetes v1.36.0-alpha.1.5+abc-dirty\n")
    (tmp_path / "kube-apiserver").chmod(0o755)
    assert selected("", binaries=str(tmp_path)) == (["1.36.0-alpha.1.5+abc-dirty"], [])
    with pytest.raises(InputError, match=r"this is Kubernetes 1\.36"):
        selected("1.34", binaries=str(tmp_path))


def test_a_projects_own_release_serves_without_debian_and_cannot_write_outside(mirror, monkeypatch, tmp_path):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name in ("../../../escaped", f"{tmp_path}/absolute", "../../release/etcd"):
            member = tarfile.TarInfo(name)
            member.size = 4
            tar.addfile(member, io.BytesIO(b"etcd"))
    base = f"/etcd-io/etcd/releases/download/v{tools.ETCD_VERSION}"
    archive = f"etcd-v{tools.ETCD_VERSION}-linux-{host.go_arch()}.tar.gz"
    sums = f"{'0' * 64}  other.zip\n{hashlib.sha256(buffer.getvalue()).hexdigest()}  {archive}\n"
    mirror.files |= {f"{base}/{archive}": buffer.getvalue(), f"{base}/SHA256SUMS": sums.encode()}
    monkeypatch.setattr(debian, "has_apt", lambda: False)
    monkeypatch.setenv("KUBEMATRIX_GITHUB_MIRROR", mirror.url)
    assert tools.etcd().read_text() == "etcd"
    written = {path.name for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".lock"}
    assert written == {"etcd", ".manifest.json"}


def test_clean_prunes_unfinished_downloads_then_superseded_releases_and_then_all(tmp_path):
    old = {"kubernetes-server-1.27.1", "kubernetes-node-1.27.1", "server-archive-1.27.1", "kubernetes-client-1.28.0"}
    kept = {"kubernetes-server-1.27.3", "node-archive-1.27.3", "kubernetes-client-1.27.10", "kubernetes-client-1.28.1"}
    kept |= {"etcd", "kind-0.31.0", "kind-node-12345678"}
    for name in old | kept:
        cache.entry(name, lambda folder: (folder / "file").touch())
    (cache_folder("programs", ".etcd.partial") / "file").write_text("half")
    (cache_folder("listings", "repodata") / "file").touch()

    def left_after(*arguments):
        assert kubematrix("clean", *arguments, cwd=tmp_path).status == 0
        return {path.name for folder in ("programs", "listings") for path in cache_folder(folder).iterdir()}

    assert left_after() == old | kept | {"repodata"}
    assert left_after("--cache") == kept | {"repodata"}
    assert left_after("--cache", "all") == set()


def test_a_cache_that_cannot_be_made_says_what_to_set(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("KUBEMATRIX_CACHE", str(tmp_path / "file/cache"))
    with pytest.raises(InputError, match="Set KUBEMATRIX_CACHE"):
        cache_folder()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root distrusts a folder")
@pytest.mark.parametrize("expose", [lambda path: path.chmod(0o777), lambda path: os.chown(path, 65534, 0)])
def test_root_refuses_a_cache_that_another_user_can_write(tmp_path, expose):
    cache_folder()
    expose(tmp_path)
    with pytest.raises(InputError, match="another user can write"):
        cache_folder()
