"""Stands in for the Secrets that an operator or a Job would make, and without which a pod never starts."""

from collections import defaultdict
from collections.abc import Iterator

from kubematrix.client.reply import Object, dig
from kubematrix.model.affects import pods_in
from kubematrix.model.shapes import mapping, mappings


def missing(objects: list[Object]) -> Iterator[Object]:
    """A Secret for each that a pod requires and `objects` lack, with the keys that are asked for."""
    wanted: dict[tuple[str, str], set[str]] = defaultdict(set)
    for body in objects:
        for pod in pods_in(body):
            for reference in _references(dict(pod)):
                if (name := reference.get("secretName") or reference.get("name")) and not reference.get("optional"):
                    keys = (one.get("key") for one in (reference, *mappings(reference.get("items"))))
                    wanted[_namespace(body), str(name)].update(map(str, filter(None, keys)))
    given = {(_namespace(body), str(dig(body, "metadata.name"))) for body in objects if body["kind"] == "Secret"}
    for namespace, name in sorted(wanted.keys() - given):
        data = dict.fromkeys(sorted(wanted[namespace, name]), "placeholder")
        yield {
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"namespace": namespace, "name": name},
            "stringData": data,
        }


def _references(pod: Object) -> Iterator[Object]:
    for volume in mappings(pod.get("volumes")):
        yield from (mapping(one.get("secret")) for one in (volume, *mappings(dig(volume, "projected.sources"))))
    for container in (*mappings(pod.get("initContainers")), *mappings(pod.get("containers"))):
        yield from (mapping(dig(one, "valueFrom.secretKeyRef")) for one in mappings(container.get("env")))
        yield from (mapping(one.get("secretRef")) for one in mappings(container.get("envFrom")))


def _namespace(body: Object) -> str:
    return str(dig(body, "metadata.namespace") or "default")
