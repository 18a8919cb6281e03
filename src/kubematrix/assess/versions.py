"""Versions that lag: of the nodes' programs, and of stored custom resources."""

import re
from collections.abc import Iterator

from kubematrix.assess.inventory import Inventory, ref_of
from kubematrix.assess.results import Finding
from kubematrix.assess.route import Route, Stop
from kubematrix.client.reply import dig
from kubematrix.manifests import Manifest
from kubematrix.model.shapes import listing, mappings
from kubematrix.model.versions import Version
from kubematrix.output.words import counted

_SKEW_POLICY = "https://kubernetes.io/releases/version-skew-policy/"


def skew(inventory: Inventory, route: Route) -> Iterator[Finding]:
    level = []
    for node in inventory.by_kind["Node"]:
        reported = dig(node.body, "status.nodeInfo.kubeletVersion")
        yield from _behind(node, "kubelet", reported, route)
        level += [node] * (_minor(reported) == route.start.version.line)
    if level and (stop := _out_of_reach(route.start.version, route)):
        yield Finding(
            severity="warning",
            release=stop.minor,
            source="skew",
            object=ref_of(level[0]),
            message=f"the kubelet of {counted(len(level), 'node')} is {route.start.minor}, as the control plane is. "
            f"That is too far behind a control plane of {stop.minor}.",
            remedy=f"Upgrade the nodes along the way, before the control plane goes to {stop.minor}.",
            links=(_SKEW_POLICY,),
        )
    for proxy in inventory.by_kind["DaemonSet"]:
        image = str(dig(proxy.body, "spec.template.spec.containers[0].image", ""))
        yield from _behind(proxy, "kube-proxy", image.partition("@")[0].rpartition(":")[2], route)


def stored_versions(inventory: Inventory) -> Iterator[Finding]:
    crds = inventory.by_kind["CustomResourceDefinition"]
    updates = {crd.name: crd for crd in crds if not crd.is_stored}
    for crd in crds:
        versions = {str(one.get("name")): one for one in mappings(dig(crd.body, "spec.versions"))}
        current = next((name for name, one in versions.items() if one.get("storage")), None)
        if old := [str(name) for name in listing(dig(crd.body, "status.storedVersions")) if name != current]:
            update = updates.get(crd.name, crd)
            kept = [one.get("name") for one in mappings(dig(update.body, "spec.versions"))]
            is_dropped = update is not crd and any(name not in kept for name in old)
            rule = f"The server will refuse {update.ref.place}, which drops" if is_dropped else "No update may drop"
            yield Finding(
                severity="blocker" if is_dropped else "warning",
                source="stored-version",
                object=ref_of(crd),
                message=f"objects may still be stored as {', '.join(old)}. {rule} that version.",
                remedy=f"Write each object again, which stores it as {current}. Then trim status.storedVersions.",
            )


def _minor(reported: object) -> Version | None:
    return Version(1, int(match[1])) if (match := re.match(r"v?1\.(\d{1,3})\.", str(reported))) else None


def _allowed_lag(own: Version) -> int:
    return 3 if own.at_least("1.25") else 2


def _out_of_reach(own: Version, route: Route) -> Stop | None:
    return next((one for one in (route.start, *route.stops) if one.version.minor - own.minor > _allowed_lag(own)), None)


def _behind(holder: Manifest, program: str, reported: object, route: Route) -> Iterator[Finding]:
    if (own := _minor(reported)) and own < route.start.version.line and (stop := _out_of_reach(own, route)):
        allowed = _allowed_lag(own)
        yield Finding(
            severity="blocker",
            release=None if stop is route.start else stop.minor,
            source="skew",
            object=ref_of(holder),
            message=f"its {program} is {reported}, more than {allowed} minors behind a control plane of {stop.minor}.",
            remedy=f"Upgrade its {program} to {route.start.minor} first.",
            links=(_SKEW_POLICY,),
        )
