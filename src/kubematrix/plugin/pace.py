"""Tells a slow cluster from a wrong one, when a test has failed."""

import re
import time

from kubematrix.client.evidence import Recorder
from kubematrix.client.reply import dig
from kubematrix.client.waiting import WaitExpired
from kubematrix.model.deadlines import scaled
from kubematrix.model.errors import ClusterError, NotRun
from kubematrix.testing import Cluster
from kubematrix.testing.objects import Context

# An idle cluster takes under a second for a namespace, and about two for a pod.
_NAMESPACE_SECONDS, _POD_SECONDS = 15, 30
# runc tries only for a while to freeze a new container on cgroup v1, and containerd waits only so long for its shim.
_RUNTIME_GAVE_UP = re.compile(r"failed to create containerd task.*(unable to freeze|deadline exceeded)")


def abandoned_start(context: Context) -> str | None:
    """A container of the test's that the runtime gave up starting, as it does on an overloaded node."""
    for namespace in context.namespaces:
        for event in context.events_in(namespace, "Failed"):
            if found := _RUNTIME_GAVE_UP.search(event.get("message", "")):
                return f"the runtime gave up starting the pod {dig(event, 'involvedObject.name')}: {found[1]}"
    return None


def slow_step(context: Context) -> str | None:
    """Times what every test stands on, and names the step that is far slower than on a healthy cluster."""
    api = context.running.api.for_test(Recorder())
    cluster = Cluster(Context(context.running, api, context.discovery, []))
    try:
        began = time.monotonic()
        namespace = cluster.new_namespace()
        if (took := time.monotonic() - began) > scaled(_NAMESPACE_SECONDS):
            return f"a new namespace took {took:.0f} s to be usable"
        if context.witness.relies_on_components and cluster.offers("node"):
            namespace.create(namespace.pod("pace"))
            namespace.wait_ready("pace", seconds=_POD_SECONDS)
    except WaitExpired as error:
        return None if error.judged else f"a plain pod was not ready within {scaled(_POD_SECONDS):g} s"
    except ClusterError as error:
        return str(error)
    except (AssertionError, NotRun):
        return None  # a prompt refusal
    finally:
        cluster.clean_up(wait=False)
    return None
