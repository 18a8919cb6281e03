"""What other users and hostile archives can't do. backends/native/test_real.py looks at a running cluster."""

import hashlib
import io
import os
import stat
import tarfile
from contextlib import suppress

import pytest

from kubematrix.backends import registry
from kubematrix.backends.kind import config
from kubematrix.backends.native.layout import Layout, write_credentials
from kubematrix.binaries import cache, conda
from kubematrix.files import cache_folder, write_atomically
from kubematrix.model.errors import InputError, Unavailable
from kubematrix.model.spec import Spec
from kubematrix.report.folder import ReportFolder

pytestmark = pytest.mark.usefixtures("empty_cache")
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root distrusts a folder")
NOBODY = 65534
SPEC = Spec(release="1.34.3")


def test_kinds_api_is_on_loopback_and_no_other_port_is_published(tmp_path):
    cluster = config.cluster(Spec(release="1.34.3", nodes=2), "image", tmp_path)
    assert cluster["networking"]["apiServerAddress"] == "127.0.0.1"
    assert not [node for node in cluster["nodes"] if "extraPortMappings" in node]


def test_keys_are_private_whatever_the_umask(empty_cache):
    usual = os.umask(0)
    try:
        folder = registry.Claim(SPEC).folder
        write_credentials(Layout(str(folder), True, 1), SPEC)
    finally:
        os.umask(usual)
    private = [empty_cache, folder, folder / "kubeconfig", folder / "pki/ca.key", *folder.glob("pki/*")]
    assert [path for path in private if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)] == []


@pytest.mark.parametrize(
    "members",
    [
        {"../../../../../outside/new": None, "{outside}/new": None},
        {"link": "{outside}", "link/new": None},
        {"bin": "{outside}"},
    ],
    ids=["by its path", "through a link", "a link where the programs should be"],
)
def test_a_conda_package_changes_nothing_outside_the_cache(mirror, tmp_path, members):
    (outside := tmp_path / "outside").mkdir()
    (outside / "program").touch()
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:bz2") as tar:
        for name, target in members.items():
            member = tarfile.TarInfo(name.format(outside=outside))
            if target:
                member.type, member.linkname = tarfile.SYMTYPE, target.format(outside=outside)
            tar.addfile(member)
    content = mirror.files["/evil-1-0.tar.bz2"] = buffer.getvalue()
    url, digest = f"{mirror.url}/evil-1-0.tar.bz2", hashlib.sha256(content).hexdigest()
    with suppress(Unavailable):
        cache.entry("evil", lambda folder: conda.unpack(conda.Package("evil", "1", url, digest, len(content)), folder))
    assert mirror.requests == ["/evil-1-0.tar.bz2"]
    assert list(outside.iterdir()) == [outside / "program"]


@as_root
def test_root_makes_nothing_in_a_home_that_it_refuses(tmp_path):
    os.chown(tmp_path, NOBODY, NOBODY)
    with pytest.raises(InputError, match="another user can write"):
        cache_folder("programs")
    assert list(tmp_path.iterdir()) == []


@as_root
@pytest.mark.parametrize(("part", "group", "mode"), [("programs", NOBODY, 0o770), ("", 0, 0o1777)])
def test_root_refuses_a_groups_folder_and_a_sticky_one_as_its_cache(empty_cache, part, group, mode):
    cache_folder("programs")
    os.chown(empty_cache / part, 0, group)
    (empty_cache / part).chmod(mode)
    with pytest.raises(InputError, match="another user can write"):
        cache_folder("programs")


@as_root
@pytest.mark.parametrize("link", ["logs", "logs/kubematrix-0/etcd.log"])
@pytest.mark.parametrize("write", [ReportFolder.begin, lambda folder: folder.take_logs([])])
def test_root_follows_no_link_of_another_user_out_of_a_report(tmp_path, link, write):
    (precious := tmp_path / "outside/kubematrix-precious").mkdir(parents=True)
    (link := tmp_path / "report" / link).parent.mkdir(parents=True)
    link.symlink_to(precious.parent)
    os.lchown(link, NOBODY, NOBODY)
    with pytest.raises(InputError, match="a link that another user made"):
        write(ReportFolder(tmp_path / "report"))
    assert precious.exists()


def test_a_partial_file_that_is_swapped_for_a_link_opens_no_other_file(tmp_path):
    (secret := tmp_path / "secret").touch(mode=0o600)

    class Swapping(str):
        def encode(self, **_):
            (partial,) = tmp_path.glob(".*.partial")
            partial.unlink()
            partial.symlink_to(secret)
            return b""

    write_atomically(tmp_path / "index.html", Swapping())
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600
