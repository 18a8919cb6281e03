import pytest

from ..pods.amounts import RESOURCES, allocatable
from ..pods.checks import verify
from ..pods.containers import container, has_run, require_no_default_resources, status_of
from .files import (
    GROUP,
    TEXTS,
    create_reader,
    create_source,
    default_limits,
    field,
    fields,
    for_group,
    holds,
    keys,
    lists,
    projected,
    together,
)

POD = "projected-reader"
SOURCES = [
    *({kind: {"name": "source", "items": [{"key": "text", "path": kind}]}} for kind in TEXTS),
    {"downwardAPI": {"items": [field("name")]}},
    *({kind: {"name": "nowhere", "optional": True}} for kind in TEXTS),
]
UNITED = (
    {"united": {"projected": {"sources": SOURCES}}},
    {
        **lists("/united", "configMap name secret"),
        **holds("/united/configMap", TEXTS["configMap"], "644"),
        **holds("/united/secret", TEXTS["secret"], "644"),
        **holds("/united/name", POD, "644"),
    },
)
LATE = {"late": projected("configMap", "late")}, {"cat /late/text": "at last"}


@pytest.mark.behaviour(
    "core/projected-volume",
    needs="node",
    uses=("volumes", "kubelet-api"),
    docs="https://kubernetes.io/docs/concepts/storage/projected-volumes/",
    seconds=6,
)
def test_projected_volume(cluster, namespace, observed):
    """A projected volume MUST unite ConfigMaps, Secrets and the pod's fields, each as a volume of its own shows it.

    That goes for contents, paths, modes, the fsGroup, further mounts and default limits. A missing source holds the
    pod back until it is made, unless it is optional.
    """

    def groups(has_group):
        return [for_group(kind, projected, has_group=has_group) for kind in TEXTS]

    def complaints():
        status = status_of(namespace.get("Pod", "waiting"))
        assert not has_run(status), f"a missing source should hold its pod back, but the container is {status}"
        return [event["message"] for event in namespace.events("waiting") if event["reason"] == "FailedMount"]

    for kind in TEXTS:
        create_source(namespace, kind)
    each = [*(keys(kind, projected) for kind in TEXTS), fields(projected, POD), default_limits(projected)]
    sources, checks = together(UNITED, *each, *groups(False))
    sized = container(namespace, "sized", "true", resources=RESOURCES)
    require_no_default_resources(create_reader(namespace, POD, sources, checks, sized))
    late_sources, late_checks = together(LATE, *groups(True))
    create_reader(namespace, "waiting", late_sources, late_checks, fs_group=GROUP)

    namespace.until(
        "the kubelet to say that the source `late` is missing",
        complaints,
        lambda messages: any('"late" not found' in message for message in messages),
        seconds=60,
    )
    create_source(namespace, "configMap", "late", "at last")
    _, of_node = default_limits(projected, allocatable(cluster, namespace.wait_ended(POD)))
    verify(namespace, POD, checks | of_node)
    namespace.wait_ended("waiting", judged=True)
    verify(namespace, "waiting", late_checks)
    return observed.present()
