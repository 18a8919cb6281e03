"""Decides which differences between a sent and a stored object are fields that the user has lost."""

import json
import re
from collections.abc import Callable, Iterator

from kubematrix.check.comparison import Difference, differences
from kubematrix.check.dry_run import Answer
from kubematrix.check.fields import replaced, spell
from kubematrix.client.discovery import is_built_in
from kubematrix.client.reply import Object
from kubematrix.manifests import FieldPath, Manifest

# Fields that the server moves or fills in by design, as "Kind field".
_THE_SERVERS_OWN = re.compile(
    r"(\w+ status|Secret stringData|Endpoints subsets|CertificateSigningRequest spec\.(username|uid|groups|extra)"
    r"|DaemonSet spec\.templateGeneration)($|[.\[].*)"
    r"|Namespace metadata\.labels\[kubernetes\.io/metadata\.name\]"
    r"|\w+ metadata\.annotations\[(deprecated\.daemonset\.template\.generation|autoscaling\.alpha\.kubernetes\.io/.*"
    r"|kubectl\.kubernetes\.io/last-applied-configuration)\]"
)
# Gated fields whose zero is the same as their absence.
_ZERO_MEANS_UNSET = ("minReadySeconds",)


class Losses:
    def __init__(self) -> None:
        self._probed: dict[tuple[str, ...], bool] = {}

    def find(
        self, manifest: Manifest, answer: Answer, send: Callable[[Object], Answer]
    ) -> Iterator[tuple[FieldPath, str]]:
        """Each lost field, with what became of it."""
        for difference in differences(answer.sent, answer.reply.body):
            path = difference.path
            if difference.may_be_omitted and (is_built_in(manifest.group) or "metadata" in path):
                if not self._drops_any_value(answer.sent, difference, send):
                    continue
            if _THE_SERVERS_OWN.fullmatch(f"{manifest.kind} {spell(path)}"):
                continue
            if difference.stored is None:
                within = f", with {', '.join(difference.sent)}," if isinstance(difference.sent, dict) else ""
                yield path, f"the server drops this field{within if difference.sent else ''} without an error"
            elif manifest.kind == "Secret":
                if path[0] != "data" or path[-1] not in (answer.sent.get("stringData") or ()):
                    yield path, "the server replaces this value"
            elif path[-1] != "image":  # many clusters redirect images to a mirror
                yield path, f"the server replaces this value with {json.dumps(difference.stored)[:200]}"

    def _drops_any_value(self, sent: Object, missing: Difference, send: Callable[[Object], Answer]) -> bool:
        """`hostNetwork: false` is merely omitted, but `hostUsers: false` may be dropped. Sending true tells which."""
        path = missing.path
        if not isinstance(missing.sent, int) or path[-1] in _ZERO_MEANS_UNSET or path[0] == "status":
            return False
        key = (sent["apiVersion"], sent["kind"], *(step for step in path if isinstance(step, str)))
        if key not in self._probed:
            probe = send(replaced(sent, path, True if missing.sent is False else 1))
            found = differences(probe.sent, probe.reply.body) if probe.reply.ok else ()
            self._probed[key] = any(other.stored is None and path[: len(other.path)] == other.path for other in found)
        return self._probed[key]
