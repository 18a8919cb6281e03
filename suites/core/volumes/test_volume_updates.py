import shlex
import time

import pytest

from kubematrix.testing import scaled

from ..pods.containers import assert_same_containers
from .files import field, mounting, plain, projected

KINDS = {"configMap": ("ConfigMap", "data"), "secret": ("Secret", "stringData")}
FORMS = {"plain": plain, "projected": projected}
FIELDS = [field("label", "metadata.labels['state']"), field("annotation", "metadata.annotations['state']")]
SOURCES = {
    **{
        f"v-{form}-{kind.lower()}-{name}": make(kind, name, optional=name != "changed")
        for form, make in FORMS.items()
        for kind in KINDS
        for name in ("changed", "made", "deleted")
    },
    **{f"v-{form}-fields": make("downwardAPI", items=FIELDS) for form, make in FORMS.items()},
}
REFRESH_SECONDS = 180
"""A kubelet refreshes a pod's volumes every 60 to 90 s, from a cache that may be another minute old."""
LEFTOVER_SECONDS = 45
"""So soon after a pod's start or change, a refresh may be left over from that, and not be the periodic one."""


def files(of_pod, **of_sources):
    """Each file's path and content, as grep prints them."""
    contents = {f"fields/{item['path']}": of_pod for item in FIELDS}
    contents |= {f"{kind.lower()}-{name}/key": text for kind in KINDS for name, text in of_sources.items()}
    return sorted(f"/v-{form}-{path}:{text}" for form in FORMS for path, text in contents.items())


@pytest.mark.behaviour(
    "core/volume-updates",
    needs="node",
    uses=("volumes", "kubelet-api"),
    docs="https://kubernetes.io/docs/concepts/configuration/configmap/#mounted-configmaps-are-updated-automatically",
    seconds=85,
)
def test_volume_updates(namespace, observed):
    """A running pod's plain and projected volumes MUST follow its labels and annotations, ConfigMaps and Secrets.

    An optional source's files come and go with it. A variable from a changed key keeps its value. The pod is left
    alone while its sources change, as any change to it would stand in for the kubelet's periodic refresh.
    """

    def put(name, text):
        for kind, data in KINDS.values():
            namespace.apply({"kind": kind, "metadata": {"name": name}, data: {"key": text}})

    def expect(lines, when, seconds):
        # The dots keep a proxy from closing a silent connection.
        looks = f"""for _ in $(seq {scaled(seconds) / 2:.0f}); do
            [ "$(grep '' /v-*/* | sort)" = {shlex.quote(chr(10).join(lines))} ] && break; echo . >&2; sleep 2
        done; grep '' /v-*/*"""
        seen = set(namespace.exec("follower", looks, seconds=seconds + 40).stdout.splitlines())
        assert seen == set(lines), (
            f"{when}, the volumes should hold {sorted(set(lines) - seen)}, but hold {sorted(seen - set(lines))}"
        )

    put("changed", "old")
    put("deleted", "old")
    options = mounting(SOURCES)
    options["container"]["env"] = [
        {"name": kind, "valueFrom": {f"{kind}KeyRef": {"name": "changed", "key": "key"}}} for kind in KINDS
    ]
    manifest = namespace.pod("follower", labels={"state": "old"}, **options)
    manifest["metadata"]["annotations"] = {"state": "old"}
    started = namespace.start(manifest)
    expect(files("old", changed="old", deleted="old"), "at first", 0)

    namespace.patch("Pod", "follower", {"metadata": {"labels": {"state": "new"}, "annotations": {"state": "new"}}})
    expect(files("new", changed="old", deleted="old"), "after a new label and annotation", 100)

    put("changed", "new")
    put("made", "new")
    for kind, _ in KINDS.values():
        namespace.delete(kind, "deleted")
    changed_at = time.monotonic()
    expect(files("new", changed="new", made="new"), "after their sources changed", REFRESH_SECONDS)
    if time.monotonic() - changed_at < LEFTOVER_SECONDS:
        put("changed", "newer")
        expect(files("new", changed="newer", made="new"), "after their sources changed again", REFRESH_SECONDS)

    kept = namespace.exec("follower", "echo $configMap $secret").stdout.split()
    assert kept == ["old", "old"], f"the variables from the changed keys should stay old, but are {kept}"
    assert_same_containers(started, namespace.get("Pod", "follower"))
    return observed.present()
