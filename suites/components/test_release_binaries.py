import hashlib
import json
import subprocess
import tarfile
import tempfile
from pathlib import Path

import pytest

from kubematrix.parts.release_archives import programs_in, release_archive, unpack
from kubematrix.testing import scaled

IMAGES = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"]
TOOLS = ["kubeadm", "kubectl", "kubelet"]
PROGRAMS = {"server": [*IMAGES, *TOOLS], "node": ["kube-proxy", *TOOLS]}
IMAGE_FILES = {"server": [f"{name}.{suffix}" for name in IMAGES for suffix in ("tar", "docker_tag")], "node": []}
ASK_VERSION = {"kubeadm": ["version"], "kubectl": ["version", "--client"]}


def digest_in_image(image, program):
    """Of the program's file in the topmost layer that has one."""
    digest = None
    with tarfile.open(image) as tar:
        for name in json.load(tar.extractfile("manifest.json"))[0]["Layers"]:
            with tarfile.open(fileobj=tar.extractfile(name)) as layer:
                for member in layer:
                    if member.isfile() and member.name.endswith(f"bin/{program}"):
                        digest = hashlib.sha256(layer.extractfile(member).read()).hexdigest()
    return digest


@pytest.mark.behaviour(
    "components/release-binaries",
    needs=["binaries"],
    docs="https://kubernetes.io/releases/download/",
    apart=True,
    seconds=40,
    unverified="It has run only on archives made for the purpose, never on the official ones.",
)
def test_release_binaries(cluster, observed):
    """The official server and node archives MUST hold their programs and images, each of the release's version.

    This row is about upstream's archives, whatever the cluster runs. A repackaged build may ship any subset.
    """
    tag = f"v{cluster.version}"
    for part, programs in PROGRAMS.items():
        archive, wanted = release_archive(cluster, part), [*programs, *IMAGE_FILES[part]]
        missing = set(wanted) - programs_in(archive)
        assert not missing, f"the {part} archive lacks {sorted(missing)}"
        with tempfile.TemporaryDirectory() as name:  # pytest would keep a tmp_path, and this is a gigabyte
            folder = Path(name)
            unpack(archive, wanted, folder)
            for program in programs:
                command = [folder / program, *ASK_VERSION.get(program, ["--version"])]
                said = subprocess.run(
                    command,
                    env={"HOME": name},
                    capture_output=True,
                    text=True,
                    timeout=scaled(60),
                    preexec_fn=cluster.local_machine().enter_network,
                ).stdout
                observed.note(f"{program} of the {part} archive says", said)
                assert tag in said.replace('"', " ").split(), f"{program} is not {tag}: {said}"
            for image in folder.glob("*.tar"):
                assert image.with_suffix(".docker_tag").read_text().strip() == tag
                beside = hashlib.sha256(image.with_suffix("").read_bytes()).hexdigest()
                assert digest_in_image(image, image.stem) == beside, f"{image.name} holds another {image.stem}"
    return observed.present()
