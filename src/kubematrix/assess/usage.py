"""What the API server's metrics tell: who still calls a removed API, and what is stored in one."""

from collections import Counter
from collections.abc import Iterator, Mapping

from kubematrix.assess.results import Finding, NotChecked, Severity
from kubematrix.assess.route import Route
from kubematrix.catalogue.breaking import Breaking
from kubematrix.client.discovery import Resource
from kubematrix.client.metrics import metric_samples
from kubematrix.model.behaviours import Behaviour
from kubematrix.model.objects import ObjectRef
from kubematrix.model.versions import Version
from kubematrix.output.words import counted

_Called = tuple[str, str, str]
"""A group, a version and a plural."""
_OPEN_REQUESTS = ("apiserver_longrunning_requests", "apiserver_longrunning_gauge")
_STARTED = "process_start_time_seconds"
_OLD_SLICES = Resource("discovery.k8s.io/v1beta1", "EndpointSlice", "endpointslices", True)
_STORED = ("apiserver_resource_objects", "apiserver_storage_objects", "etcd_object_counts")
_FIND_THE_CLIENT = "Upgrade the client. The audit log names it, in entries with the annotation k8s.io/deprecated."


def callers(
    earlier: str, later: str, newest: Mapping[tuple[str, str], Resource], route: Route, breaking: Breaking
) -> Iterator[Finding]:
    """`earlier` and `later` are two readings of /metrics. A client that acts between them is still there."""
    if metric_samples(earlier, _STARTED) != metric_samples(later, _STARTED):  # two servers behind one address
        earlier = later
    if route.start.minor == "1.21":  # its kube-proxy was not yet moved to v1
        newest = {**newest, ("discovery.k8s.io", "endpointslices"): _OLD_SLICES}
    totals, before = (_calls(text, ("apiserver_request_total",), newest) for text in (later, earlier))
    watching = _calls(later, _OPEN_REQUESTS, newest)
    deprecated = metric_samples(later, "apiserver_requested_deprecated_apis")
    announced = {_called(one.labels): one.labels["removed_release"] for one in deprecated}
    for called in sorted(totals + watching):
        group, version, plural = called
        api_version = f"{group}/{version}".lstrip("/")
        kind = next((one.kind for (_, name), one in newest.items() if name == plural), plural)
        removal = _removal(breaking, api_version, kind)
        # The server notes a deprecated request only as it ends, which a watch may not have done yet.
        if not (gone := announced.get(called) or (watching[called] and removal and removal.timeline.default)):
            continue
        stop = next((stop for stop in route.stops if stop.version.line >= Version.parse(gone)), None)
        is_calling = watching[called] or totals[called] > before[called]
        severity: Severity = "blocker" if stop and is_calling else "warning" if stop or is_calling else "note"
        how = "is calling" if is_calling else f"has made {counted(int(totals[called]), 'request')} to"
        since = "" if is_calling else " The count runs from the server's start, so the client may be mended already."
        yield Finding(
            severity=severity,
            release=stop.minor if stop else None,
            source="requests",
            behaviour=removal.id if removal else None,
            object=ObjectRef(api_version=api_version, kind=kind),
            message=f"a client {how} {api_version} {plural}, which {gone} no longer serves.{since}",
            remedy=_FIND_THE_CLIENT,
            breaks_in=None if stop else gone,
            links=removal.links if removal else (),
        )


def stored_unread(
    metrics: str, avoided: list[Resource], route: Route, breaking: Breaking
) -> Iterator[Finding | NotChecked]:
    """Of the kinds that only a deprecated API would list, the server tells how many there are."""
    counts = {
        ".".join(filter(None, (one.labels["resource"], one.labels.get("group")))): int(one.value)
        for name in _STORED
        for one in metric_samples(metrics, name)
    }
    for resource in avoided:
        group = resource.api_version.rpartition("/")[0]
        if not (count := counts.get(f"{resource.plural}.{group}", -1)):
            continue
        removal = _removal(breaking, resource.api_version, resource.kind)
        if count > 0 and removal and (stop := route.arrival(removal)):
            # A beta's successor reads what it stored. An alpha's need not, and PodSecurityPolicy has none.
            is_lost = "alpha" in resource.api_version or resource.kind == "PodSecurityPolicy"
            yield Finding(
                severity="blocker" if is_lost else "warning",
                release=stop.minor,
                source="stored-version",
                behaviour=removal.id,
                object=ObjectRef(api_version=resource.api_version, kind=resource.kind),
                message=f"the cluster stores {count}, and {stop.minor} no longer serves {resource.api_version}.",
                remedy=f"List them with `kubectl get {resource.plural}.{group} -A`. {removal.remedy}",
                links=removal.links,
            )
        else:
            reason = f"only {resource.api_version} serves them, which may be deprecated. Add a dump of them as a PATH"
            yield NotChecked(f"{resource.plural}.{group}", reason)


def _calls(metrics: str, names: tuple[str, ...], newest: Mapping[tuple[str, str], Resource]) -> Counter[_Called]:
    by_name = [metric_samples(metrics, name) for name in names]
    counts: Counter[_Called] = Counter()
    for sample in next(filter(None, by_name), []):
        if not _may_be_the_control_plane(sample.labels, newest):
            counts[_called(sample.labels)] += int(sample.value)
    return counts


def _may_be_the_control_plane(labels: Mapping[str, str], newest: Mapping[tuple[str, str], Resource]) -> bool:
    """It watches every resource in its newest version, empties namespaces of it, and keeps its own flow schemas."""
    group, version, plural = _called(labels)
    if not (own := newest.get((group, plural))) or own.api_version.rpartition("/")[2] != version:
        return False
    return group.startswith("flowcontrol.") or (labels["verb"] != "POST" and labels["scope"] != "resource")


def _called(labels: Mapping[str, str]) -> _Called:
    return labels.get("group", ""), labels.get("version", ""), labels.get("resource", "")


def _removal(breaking: Breaking, api_version: str, kind: str) -> Behaviour | None:
    hits = breaking.hits({"apiVersion": api_version, "kind": kind})
    return next((hit.behaviour for hit in hits if hit.place == ("apiVersion",)), None)
