import pytest

from ..tables import NEVER_SEEN

MODES = {"sticky": {"mode": 0o1777}, "narrow": {"mode": 0o751}, "control": {}}


@pytest.mark.behaviour(
    "storage/empty-dir-mode",
    gate="EmptyDirVolumeMode",
    alpha="1.37",
    default="1.38",
    needs="node",
    unverified=NEVER_SEEN,
    docs="https://kep.k8s.io/5502",
    seconds=3,
)
def test_empty_dir_mode(namespace, observed):
    """An emptyDir with a mode MUST have those permissions, the sticky bit included. One without has 777."""
    mounts = [{"name": name, "mountPath": f"/{name}"} for name in MODES]
    volumes = [{"name": name, "emptyDir": source} for name, source in MODES.items()]
    script = "stat -c %a /sticky /narrow /control"
    created = namespace.try_create(namespace.pod("pod", script, container={"volumeMounts": mounts}, volumes=volumes))
    created.require()
    modes = namespace.output_of("pod").split()
    if modes == ["777"] * 3:
        dropped = created.dropped("spec.volumes[0].emptyDir.mode")
        return observed.absent("the field is dropped" if dropped else "the field is kept, but the kubelet ignores it")
    assert modes == ["1777", "751", "777"]
    return observed.present()
