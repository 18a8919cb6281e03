"""Refusals by an existing cluster's own policies. They say nothing about how its Kubernetes behaves."""

import re
from contextlib import suppress

from kubematrix.client.reply import Reply, dig
from kubematrix.model.errors import KubematrixError
from kubematrix.testing.objects import Context

_POD_SECURITY = "pod-security.kubernetes.io/enforce"
# Each kind of policy, with how it words a refusal. The group is its name.
_WORDINGS = {
    "Pod Security": r'violates PodSecurity "([^"]+)"',
    "the admission webhook": r'admission webhook "([^"]+)" denied the request',
    "the ValidatingAdmissionPolicy": r"ValidatingAdmissionPolicy '([^']+)' with binding '[^']+' denied request",
    "the ResourceQuota": r"(?:exceeded|failed) quota: ([\w.-]+)",
    "a LimitRange": r"(?:maximum|minimum) \S+ usage per \w+ is()|max limit to request ratio per",
    "the SecurityContextConstraints": r"unable to validate against any security context constraint()",
    "a PodSecurityPolicy": r"PodSecurityPolicy: unable to admit pod()|unable to validate against any pod security",
    "DenyServiceExternalIPs": r"Use of external IPs is denied by admission control()",
}


class Policies:
    """Listens to one test's replies. A policy that the test made itself is not the cluster's."""

    def __init__(self) -> None:
        self._own: set[str] = set()
        self._refusals: list[str] = []

    def hear(self, reply: Reply) -> None:
        if not reply.ok:
            self._refusals.append(reply.message)
        elif reply.method != "GET":
            self._own.add(dig(reply.body, "metadata.name", ""))
            self._own.update(webhook["name"] for webhook in dig(reply.body, "webhooks", []))
            if reply.body.get("kind") == "LimitRange":
                self._own.add("a LimitRange")
            if _POD_SECURITY in dig(reply.body, "metadata.labels", {}):
                self._own.add("Pod Security")

    def hear_controllers(self, context: Context) -> None:
        """A refusal of a Job's or a ReplicaSet's pods goes to its controller, which tells it in an event."""
        for namespace in context.namespaces:
            with suppress(KubematrixError):
                self._refusals += [event["message"] for event in context.events_in(namespace, "FailedCreate")]

    def obstacle(self, within: str | None = None) -> str | None:
        """The reason for `not-run`. With `within`, only a refusal that this text quotes counts."""
        for message in self._refusals:
            for policy, wording in _WORDINGS.items():
                found = re.search(wording, message)
                if found and not {policy, found[1] or policy} & self._own and (within is None or message in within):
                    return f"the cluster's own policy refuses it, {policy} {found[1] or ''}".strip() + f": {message}"
        return None
