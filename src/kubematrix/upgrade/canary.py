"""Proves that the components have caught up. Until then, "nothing rolled" would only mean "not yet"."""

from collections.abc import Callable

from kubematrix.client.api import Api
from kubematrix.client.reply import Object, dig, has_condition
from kubematrix.client.waiting import poll
from kubematrix.model.versions import Version
from kubematrix.testing.machines import Machine
from kubematrix.upgrade import workloads
from kubematrix.upgrade.settling import is_observed
from kubematrix.upgrade.traffic import Target

NAMESPACE = "kubematrix-probe"


def await_components(
    api: Api, version: Version, nodes: list[str], machine: Machine, seconds: float, watchdog: Callable[[], None]
) -> None:
    """Each works off a queue, so one that has acted on a new object has seen the older ones."""
    items = workloads.bundled("canary.yaml", version, namespace=NAMESPACE, nodes=nodes)
    workloads.apply(api, items)
    paths = {item.title: item.resource.path(item.namespace, item.name) for item in items if item.resource}

    def is_done(thing: Object) -> bool:
        if thing["kind"] == "Pod":
            return has_condition(thing, "Ready")
        if thing["kind"] == "Service":
            target = Target.of(thing, speaks_http=True)
            return bool(target and not target.failure(machine, seconds=1))
        return is_observed(thing)

    def wait(what: str, done: Callable[[str], bool]) -> None:
        def pending() -> list[str]:
            return [name for name, path in paths.items() if not done(path)]

        poll(what, pending, lambda left: not left, seconds=seconds, watchdog=watchdog)

    wait("the components to act on new objects", lambda path: is_done(api.get(path).require()))
    for path in paths.values():
        api.request("DELETE", path, params={"propagationPolicy": "Background"}).require()
    wait("our own objects to be deleted", lambda path: not dig(api.get(path).body, "metadata.uid"))
