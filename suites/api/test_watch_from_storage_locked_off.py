import time

import pytest

from kubematrix.parts.background import repeating
from kubematrix.testing import Gates

from .gates import gate_command, try_gate
from .metrics import Metrics, require_one_server
from .widgets import Widgets

# The garbage collector's watch may raise the same counter, but not by so much, so often.
WIDGETS, ROUNDS = 12, 4


@pytest.mark.behaviour(
    "api/watch-from-storage-locked-off",
    default="1.33",
    needs=["binaries", "cluster-changes"],
    docs="https://kubernetes.io/docs/reference/command-line-tools-reference/feature-gates/",
    breaking=True,
    affects=Gates(("WatchFromStorageWithoutResourceVersion",), True),
    remedy="Remove the gate from the API server's --feature-gates.",
    seconds=4,
)
def test_watch_from_storage_locked_off(cluster, namespace, observed):
    """The API server MUST refuse WatchFromStorageWithoutResourceVersion=true, and serve such watches from its cache.

    The gate was never on by default. Only a server that was started with it is affected: it no longer starts.
    """
    answer = try_gate(cluster, "WatchFromStorageWithoutResourceVersion=true")
    if answer == "accepted":
        return observed.absent("the gate can be turned on")
    # --emulated-version is younger than the gate, so a server that has that flag but not the gate has deleted it.
    if answer == "unknown" and "--emulated-version" not in cluster.run("kube-apiserver", "--help").stdout:
        return observed.absent("there is no such gate yet")

    observed.affected(
        gate_command("WatchFromStorageWithoutResourceVersion=true"), control=gate_command("AllAlpha=true")
    )
    require_one_server(cluster)
    widgets = Widgets(cluster, namespace)
    for number in range(WIDGETS):
        widgets.create(f"existing-{number}")

    def sent_from_cache():
        return Metrics(cluster).total("apiserver_init_events_total", widgets.group)

    # With an old etcd, the cache learns that it is up to date only from a write to its own resource.
    with repeating("the writer", lambda: widgets.paint("existing-0", str(time.monotonic())), 0.2):
        for _ in range(ROUNDS):
            least = sent_from_cache() + WIDGETS
            first = next(cluster.api.watch(widgets.path))
            assert first["type"] == "ADDED", first
            cluster.until(
                "the cache to count the events", sent_from_cache, lambda count, least=least: count >= least, seconds=20
            )
    return observed.present()
