"""What the rows on quotas and limit ranges share."""

from kubematrix.testing import NotRun, dig

from ...samples import NO_NODE, thing

DOCS = "https://kubernetes.io/docs/concepts/policy/resource-quotas/"
SECONDS = 45
NO_CLAIMS = {"persistentvolumeclaims": "0"}
"""The limit by which `wait_in_force` knows a quota."""
_CLAIM = thing(
    "PersistentVolumeClaim", spec={"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": 1}}}
)


def quota(name, hard, **spec):
    return {"kind": "ResourceQuota", "metadata": {"name": name}, "spec": {"hard": hard, **spec}}


def pending_pod(namespace, name, resources=None, **spec):
    """No node takes it, so it holds nothing but quota, and is gone as soon as it is deleted."""
    return namespace.pod(name, container={"resources": resources or {}}, nodeSelector=NO_NODE, **spec)


def require_no_limit_range(namespace):
    if ranges := namespace.list("LimitRange"):
        name = ranges[0]["metadata"]["name"]
        raise NotRun(f"the cluster's own policy gives each namespace the LimitRange {name}, which changes its pods")


def wait_used(namespace, name, wanted, when):
    namespace.until(
        f"the quota {name} to count {wanted} {when}",
        lambda: dig(namespace.get("ResourceQuota", name), "status.used", {}),
        lambda used: wanted.items() <= used.items(),
        seconds=SECONDS,
    )


def wait_in_force(namespace, name):
    """For a quota with NO_CLAIMS. Admission reads quotas from a cache, and doesn't count what it lets in before."""
    wait_used(namespace, name, NO_CLAIMS, "at first")
    namespace.until(
        "the quota to be in force",
        lambda: namespace.try_create(_CLAIM(namespace, "probe"), dry_run=True),
        lambda reply: f"exceeded quota: {name}," in reply.message,
        seconds=SECONDS,
    )


def assert_exceeds(namespace, manifest, name, resource):
    reply, kind = namespace.try_create(manifest), manifest["kind"]
    assert reply.status == 403 and f"exceeded quota: {name}, requested: {resource}=" in reply.message, (
        f"a {kind} beyond {resource} of the quota {name} should be refused, but: {reply}"
    )
    assert not namespace.find(kind, manifest["metadata"]["name"]), f"the refused {kind} was stored"


def wait_accepted(namespace, manifest):
    what = f"the refused {manifest['kind']} to be accepted, now that there is room"
    namespace.until(what, lambda: namespace.try_create(manifest), lambda reply: reply.ok, seconds=SECONDS)
