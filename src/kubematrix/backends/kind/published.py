"""The node images that the kind project publishes. A tag can be reused, so each is pinned by its digest."""

import re
import tomllib
from typing import NamedTuple

from kubematrix.binaries import download
from kubematrix.binaries.official import github
from kubematrix.files import data_file
from kubematrix.model.errors import Unavailable
from kubematrix.model.versions import OLDEST, Version

_HEADING = (
    "# Published kindest/node images, with the kind release of each. scripts/ci/refresh-kind-images writes this.\n"
)


class NodeImage(NamedTuple):
    name: str
    kind: Version
    """The oldest release of kind that is known to start it."""

    @property
    def sha256(self) -> str:
        return self.name.rpartition(":")[2]


Images = dict[Version, NodeImage]


def releases_page() -> str:
    return f"{github()}/kubernetes-sigs/kind/releases"


def bundled() -> Images:
    rows = tomllib.loads(data_file("kind-images.toml").read_text(encoding="utf-8"))
    return {Version.parse(release): _image(release, row["sha256"], row["kind"]) for release, row in rows.items()}


def announced() -> Images:
    """The images in the notes of kind's latest releases. Where two list a release, the later one wins."""
    url = f"{releases_page()}.atom"
    found = []
    for entry in download.fetch_text(url).split("<entry>")[1:]:
        if tag := re.search(r'/releases/tag/v(\d{1,3}\.\d{1,3}\.\d{1,3})"', entry):
            for release, sha256 in re.findall(r"kindest/node:v(1\.\d{1,3}\.\d{1,3})@sha256:([0-9a-f]{64})\b", entry):
                found.append((Version.parse(release), _image(release, sha256, tag[1])))
    if not found:
        raise Unavailable(f"{url} names no node image. Check the mirror's address.")
    # The notes of kind 0.24 call an image of 1.27.16 v1.27.17, a release that doesn't exist.
    holds = {image.sha256: release for release, image in bundled().items()}
    found.sort(key=lambda pair: pair[1].kind)
    return {
        release: image for release, image in found if release >= OLDEST and holds.get(image.sha256, release) == release
    }


def known() -> Images:
    """Our own list and, where kind's release notes can be reached, what it has published since."""
    try:
        return announced() | bundled()
    except Unavailable:
        return bundled()


def as_toml(images: Images) -> str:
    rows = [
        f'"{release}" = {{ kind = "{image.kind}", sha256 = "{image.sha256}" }}\n'
        for release, image in sorted(images.items())
    ]
    return _HEADING + "".join(rows)


def kind_for(version: Version, images: Images) -> Version:
    """The release of kind for an image that it didn't publish: the first that knew the minor, else the newest."""
    knowing = [image.kind for release, image in images.items() if release.line >= version.line]
    return min(knowing, default=max(image.kind for image in images.values()))


def _image(release: str, sha256: str, kind: str) -> NodeImage:
    return NodeImage(f"docker.io/kindest/node:v{release}@sha256:{sha256}", Version.parse(kind))
