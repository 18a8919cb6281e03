"""A rehearsal of the upgrade that leads to a test's release, on a native cluster of its own."""

from collections.abc import Callable

import msgspec

from kubematrix.backends.base import BackendOptions
from kubematrix.backends.native import NativeBackend
from kubematrix.model.errors import NotRun, Unavailable
from kubematrix.model.versions import Version
from kubematrix.testing import Cluster
from kubematrix.upgrade import Options, Report, rehearse, route
from kubematrix.upgrade.findings import CONTROL_PLANE, DISRUPTIVE

__all__ = ["CONTROL_PLANE", "DISRUPTIVE", "rehearse_upgrade_to", "undrained_upgrade_to"]


def rehearse_upgrade_to(cluster: Cluster, progress: Callable[[str], None] = lambda _: None) -> Report:
    """From the previous minor, with default gates and the bundled workloads. `cluster` itself is left alone."""
    return _rehearse(cluster, Options(), progress)


def undrained_upgrade_to(cluster: Cluster) -> Report:
    """The same on one node, whose kubelet is replaced under its pods. All tests of a cluster share one such run."""

    def run(cluster: Cluster) -> object:
        try:
            return msgspec.to_builtins(_rehearse(cluster, Options(nodes=1, drain=False), lambda _: None))
        except NotRun as reason:  # as a failure of the shared work, it would be an error for the other tests
            return str(reason)

    cluster.program("kube-apiserver")  # so that each of them counts as having run the release
    result = cluster.once("an upgrade with no drain", run)
    if isinstance(result, str):
        raise NotRun(result)
    return msgspec.convert(result, Report)


def _rehearse(cluster: Cluster, options: Options, progress: Callable[[str], None]) -> Report:
    if cluster.offers("kubeadm"):
        raise NotRun("needs the native back end: a rehearsal says nothing of kind's nodes. Use --k8s-backend native.")
    backend = NativeBackend(BackendOptions(mirror=cluster.mirror))
    try:
        releases = route(Version(1, cluster.version.minor - 1), cluster.version, backend.resolve)
        if cluster.program("kube-apiserver") != backend.releases.program(releases[-1], "kube-apiserver"):
            raise NotRun("needs a published release: the rehearsal would not run this build. Leave out --k8s-binaries.")
        return rehearse(backend, releases, options, progress)
    except Unavailable as error:
        raise NotRun(f"needs the previous minor on native nodes: {str(error).splitlines()[0]}") from None
