import json

import pytest

from kubematrix.testing import dig

from .output import is_unknown


@pytest.mark.behaviour(
    "kubectl/debug-custom-profile",
    default="1.31",
    stable="1.32",
    needs=["binaries", "node"],
    follows="control-plane",
    docs="https://kep.k8s.io/4292",
    seconds=7,
)
def test_debug_custom_profile(cluster, namespace, observed, kubectl, tmp_path):
    """`kubectl debug --custom` MUST give the added container the settings of that file."""
    (tmp_path / "custom.json").write_text(json.dumps({"env": [{"name": "COLOUR", "value": "mauve"}]}))
    namespace.create(namespace.pod("a"))
    flags = f"--custom={tmp_path / 'custom.json'}", "--profile=restricted", f"--image={cluster.image}", "-c=guest"
    output = kubectl("debug", "a", *flags, "--image-pull-policy=IfNotPresent", "--", "sh", "-c", "echo $COLOUR")
    if is_unknown(output):
        return observed.absent("there is no such flag")
    assert output.ok, output
    namespace.wait_ready("a")
    namespace.wait(
        "Pod", "a", lambda one: dig(one, "status.ephemeralContainerStatuses[0].state.terminated"), "to run its guest"
    )
    assert namespace.logs("a", container="guest") == "mauve\n"
    return observed.present()
