"""Which requests may be counted as calls to a deprecated API. To ask the server would itself be one."""

import re

from kubematrix.client.discovery import is_built_in
from kubematrix.model.versions import Version

LEAVES_A_TRACE = (
    "a call to a deprecated API stays in the cluster's metrics and audit log, and can block its upgrade. "
    "--k8s-allow-cluster-changes makes such calls."
)
_REQUEST = re.compile(r"/(?:api|apis/([^/]+))/([^/]+)/(?:watch/)?(?:namespaces/[^/]+/)?([^/?]+)")


def may_be_deprecated(api_version: str, plural: str, server: Version) -> bool:
    """Every alpha and beta API of Kubernetes' own is, three minors after it came."""
    if api_version == "v1":
        return plural == "componentstatuses" or (plural == "endpoints" and server.at_least("1.33"))
    group, _, version = api_version.rpartition("/")
    return is_built_in(group) and not re.fullmatch(r"v\d+", version)


def resource_of(path: str) -> tuple[str, str] | None:
    """The API version and the plural."""
    match = _REQUEST.match(path)
    return ("/".join(filter(None, match.groups()[:2])), match[3]) if match else None
