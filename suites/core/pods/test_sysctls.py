import pytest

from kubematrix.testing import dig

from .checks import script, verify

VALUES = {
    "one": {"kernel.shm_rmid_forced": "1", "net.ipv4.ip_local_port_range": "20011 50021"},
    "other": {"kernel.shm_rmid_forced": "0", "net.ipv4.ip_local_port_range": "21013 51031"},
}
MALFORMED = ["ends.in.a.dash-", "two..dots"]
WELL_FORMED = ["kernel.shm_rmid_forced", "unknown-but.well_formed"]


def setting(values):
    return {"sysctls": [{"name": name, "value": value} for name, value in values.items()]}


def reading(values):
    return {f"xargs < /proc/sys/{name.replace('.', '/')}": value for name, value in values.items()}


@pytest.mark.behaviour(
    "core/sysctls",
    needs="node",
    uses="kubelet-api",
    docs="https://kubernetes.io/docs/tasks/administer-cluster/sysctl-cluster/",
    seconds=4,
)
def test_sysctls(namespace, observed):
    """Safe sysctls MUST have each pod's own values inside it, and a refusal MUST name the malformed ones alone."""
    for name, values in VALUES.items():
        namespace.create(namespace.pod(name, script(reading(values)), securityContext=setting(values)))

    names = sorted(MALFORMED + WELL_FORMED)
    reply = namespace.try_create(namespace.pod("bad", securityContext=setting(dict.fromkeys(names, "1"))), dry_run=True)
    assert reply.status == 422, f"malformed sysctls should be refused as invalid, but got {reply}"
    fields = {cause.get("field") for cause in dig(reply.body, "details.causes", [])}
    expected = {f"spec.securityContext.sysctls[{names.index(name)}].name" for name in MALFORMED}
    named = [name for name in names if name in reply.message]
    assert (fields, named) == (expected, MALFORMED), f"the refusal should name {MALFORMED} alone, but is {reply}"

    for name, values in VALUES.items():
        namespace.wait_ended(name)
        verify(namespace, name, reading(values))
    return observed.present()
