import json
import re
import shutil

import pytest

from kubematrix.testing import NotRun, dig

from ...samples import NO_NODE
from .workloads import controller

IMAGE = "spec.template.spec.containers[0].image"
OLD, NEW, LAST = (f"kubematrix.test/none:{tag}" for tag in ("old", "new", "last"))
"""Nothing here runs, so no node pulls them."""
RUN = ["run", "one", f"--image={OLD}", "--restart=Never", "--labels=tier=back", "--env=WORD=hello"]
NOWHERE = "--overrides=" + json.dumps({"apiVersion": "v1", "spec": {"nodeSelector": NO_NODE}})


def assert_stored(namespace, kind, name, after, wanted):
    stored = namespace.find(kind, name)
    found = {path: dig(stored, path) for path in wanted}
    assert found == wanted, f"after kubectl {after}, the {kind} should have {wanted}, but has {found}"


def check_pod(namespace, kubectl):
    kubectl(*RUN, NOWHERE)
    asked = {
        "metadata.labels.tier": "back",
        "spec.restartPolicy": "Never",
        "spec.containers[0].image": OLD,
        "spec.containers[0].env": [{"name": "WORD", "value": "hello"}],
    }
    assert_stored(namespace, "Pod", "one", "run", asked)
    kubectl("label", "pod/one", "colour=teal")
    assert_stored(namespace, "Pod", "one", "label", asked | {"metadata.labels.colour": "teal"})
    kubectl("label", "pod/one", "colour-")
    assert_stored(namespace, "Pod", "one", "label colour-", asked | {"metadata.labels.colour": None})


def check_deployment(namespace, kubectl):
    def deployment(image, **spec):
        pod = namespace.pod("web", container={"image": image}, nodeSelector=NO_NODE)
        return [controller(namespace, "Deployment", pod, paused=True, **spec)]

    def assert_image(image, after, **spec):
        wanted = {IMAGE: image} | {f"spec.{key}": value for key, value in spec.items()}
        assert_stored(namespace, "Deployment", "web", after, wanted)

    kubectl("apply", objects=deployment(OLD, minReadySeconds=7))
    assert_image(OLD, "apply", minReadySeconds=7)
    equal = kubectl("diff", objects=deployment(OLD, minReadySeconds=7)).stdout
    assert not equal, f"kubectl diff of an equal manifest should print nothing, but prints {equal}"
    changed = kubectl("diff", objects=deployment(NEW, minReadySeconds=7), status=1)
    images = re.findall(r"^([-+])[ -]+image: (\S+)$", changed.stdout, re.MULTILINE)
    assert images == [("-", OLD), ("+", NEW)], f"kubectl diff should show {OLD} giving way to {NEW}, but: {changed}"
    assert_image(OLD, "diff")

    change = {"spec": {"template": {"spec": {"containers": [{"name": "main", "image": NEW}]}}}}
    patch = ["patch", "deployment/web", f"--patch={json.dumps(change)}"]
    shown = dig(json.loads(kubectl(*patch, "--dry-run=server", "--output=json").stdout), IMAGE)
    assert shown == NEW, f"the dry run of a patch should show the image {NEW}, but shows {shown}"
    assert_image(OLD, "patch --dry-run=server")
    kubectl(*patch)
    assert_image(NEW, "patch", minReadySeconds=7)
    kubectl("replace", objects=deployment(LAST))
    assert_image(LAST, "replace", minReadySeconds=None)


@pytest.mark.behaviour(
    "core/kubectl-writes",
    default="1.18",
    needs="binaries",
    uses=("kubectl",),
    docs="https://kubernetes.io/docs/reference/kubectl/",
    seconds=6,
)
def test_kubectl_writes(namespace, kubectl, observed):
    """kubectl's run, label, patch and replace MUST take effect, and its diff and --dry-run=server MUST store nothing.

    diff prints a changed image and exits with 1, and exits with 0 for an equal manifest. The dry run's patch takes
    effect without the flag.
    """
    if not shutil.which("diff"):
        raise NotRun("needs the program diff, which kubectl diff runs: install diffutils.")
    dry = kubectl(*RUN, NOWHERE, "--dry-run=server", "--output=json", status=None)
    if 'invalid argument "server" for "--dry-run"' in dry.stderr:
        return observed.absent("--dry-run is only true or false")
    assert dry.ok and dig(json.loads(dry.stdout), "metadata.uid"), f"a dry run should show the server's pod: {dry}"
    assert not namespace.find("Pod", "one"), "kubectl run --dry-run=server should store nothing, but made the pod"
    check_pod(namespace, kubectl)
    check_deployment(namespace, kubectl)
    return observed.present()
