"""Pods with a projected volume at /a."""

from kubematrix.testing import dig

ONLY_BY_GATE = "It has been seen present only with its gates turned on, and never as v1, as 1.37 has not run."


def projecting(namespace, source, **settings):
    """The manifest of the pod "a", or None if the server drops that kind of source."""
    volume = {"name": "a", "projected": {"sources": [{source: settings}]}}
    pod = namespace.pod("a", container={"volumeMounts": [{"name": "a", "mountPath": "/a"}]}, volumes=[volume])
    stored = namespace.try_create(pod, dry_run=True).require()
    return pod if dig(stored, f"spec.volumes[0].projected.sources[0].{source}") else None
