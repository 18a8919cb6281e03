"""Versions that lag: of the nodes' programs, and of stored custom resources."""

import re
from collections.abc import Iterator

from kubematrix.assess.inventory import Inventory, ref_of
from kubematrix.assess.results import Finding
from kubematrix.assess.route import Route
from kubematrix.client.reply import dig
from kubematrix.manifests import Manifest
from kubematrix.model.shapes import listing, mappings
from kubematrix.model.versions import Version

_SKEW_POLICY = "https://kubernetes.io/releases/version-skew-policy/"


def skew(inventory: Inventory, route: Route) -> Iterator[Finding]:
    """What is level with the control plane is taken to be upgraded along with it."""
    for node in inventory.by_kind["Node"]:
        yield from _behind(node, "kubelet", dig(node.body, "status.nodeInfo.kubeletVersion"), route)
    for proxy in inventory.by_kind["DaemonSet"]:
        image = str(dig(proxy.body, "spec.template.spec.containers[0].image", ""))
        yield from _behind(proxy, "kube-proxy", image.partition("@")[0].rpartition(":")[2], route)


def stored_versions(inventory: Inventory) -> Iterator[Finding]:
    for crd in inventory.by_kind["CustomResourceDefinition"]:
        versions = {str(one.get("name")): one for one in mappings(dig(crd.body, "spec.versions"))}
        current = next((name for name, one in versions.items() if one.get("storage")), None)
        if old := [str(name) for name in listing(dig(crd.body, "status.storedVersions")) if name != current]:
            yield Finding(
                severity="warning",
                source="stored-version",
                object=ref_of(crd),
                message=f"objects may still be stored as {', '.join(old)}. No update may drop that version.",
                remedy=f"Write each object again, which stores it as {current}. Then trim status.storedVersions.",
            )


def _behind(holder: Manifest, program: str, reported: object, route: Route) -> Iterator[Finding]:
    if not (match := re.match(r"v?1\.(\d+)\.", str(reported))) or int(match[1]) >= route.start.version.minor:
        return
    own = Version(1, int(match[1]))
    allowed = 3 if own.at_least("1.25") else 2
    if stop := next((one for one in (route.start, *route.stops) if one.version.minor - own.minor > allowed), None):
        yield Finding(
            severity="blocker",
            release=None if stop is route.start else stop.minor,
            source="skew",
            object=ref_of(holder),
            message=f"its {program} is {reported}, more than {allowed} minors behind a control plane of {stop.minor}.",
            remedy=f"Upgrade its {program} to {route.start.minor} first.",
            links=(_SKEW_POLICY,),
        )
