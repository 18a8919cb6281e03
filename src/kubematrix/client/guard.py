"""What a request would do, as the API server reads it. The guards of other people's clusters decide by this."""

import json
import re
from typing import Any
from urllib.parse import parse_qs, unquote, urlencode

_SCOPE = re.compile(r"/(?:api/v1|apis/[^/]+/[^/]+)/namespaces/([^/]+)")
_REVIEW = re.compile(r"/apis/auth(oriz|entic)ation\.k8s\.io/[^/]+/\w+reviews")
_PASSED_ON = re.compile(
    r"/api/v1/(nodes|namespaces/[^/]+/(pods|services))/[^/]+/(proxy|exec|attach|portforward)(/.*)?", re.DOTALL
)


def as_the_server_reads(method: str, path: str, body: Any) -> str:
    """The path, with dryRun only if it holds: a DELETE with a body takes its options from there alone."""
    if method.upper() != "DELETE" or body is None or body in ("", b""):
        return path
    try:
        options = json.loads(body) if isinstance(body, str | bytes) else body
    except ValueError:
        options = None
    route, _, query = path.partition("?")
    params = parse_qs(query, keep_blank_values=True)
    params["dryRun"] = ["All"] if isinstance(options, dict) and options.get("dryRun") == ["All"] else []
    return f"{route}?{urlencode(params, doseq=True)}".rstrip("?")


def changes_nothing(method: str, path: str) -> bool:
    """`path` is from `as_the_server_reads`."""
    route, _, query = path.partition("#")[0].partition("?")
    if method.upper() in ("GET", "HEAD"):
        return True
    if _climbs(route) or _PASSED_ON.fullmatch(unquote(route)):  # a kubelet or a pod knows no dry run
        return False
    return bool(_REVIEW.fullmatch(route)) or (";" not in query and parse_qs(query).get("dryRun") == ["All"])


def namespace_of(path: str) -> str | None:
    route = path.partition("?")[0]
    scope = _SCOPE.match(route)
    return scope[1] if scope and not _climbs(route) else None


def _climbs(route: str) -> bool:
    return ".." in unquote(route).split("/")
