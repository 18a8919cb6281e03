"""The existing back end."""

import datetime
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from functools import cached_property

from kubematrix.backends import registry
from kubematrix.backends.base import Access, Backend, RunningCluster
from kubematrix.backends.existing import offers
from kubematrix.backends.existing.cluster import ExistingCluster
from kubematrix.backends.existing.connection import ContextApi
from kubematrix.backends.existing.kubeconfig import read_context, users_files
from kubematrix.client.api import NoAnswer
from kubematrix.client.reply import Reply
from kubematrix.files import write_atomically
from kubematrix.model.errors import ClusterError, InputError, Unavailable, unknown_choice
from kubematrix.model.needs import FIRST_NEEDS, HOST_NEEDS
from kubematrix.model.spec import Spec
from kubematrix.model.versions import Version, parse_testable

DEFAULT_IMAGE = "registry.k8s.io/e2e-test-images/busybox:1.36.1-1"
_FIRST_ANSWER_SECONDS = 8


class ExistingBackend(Backend):
    name = "existing"
    disposable = False
    reads = ("context", "image", "allow_cluster_changes", "allow_long_waits")
    examines = FIRST_NEEDS | HOST_NEEDS | {"long-waits"}

    @cached_property
    def _api(self) -> ContextApi:
        return ContextApi(read_context(users_files(), self.options.context))

    @cached_property
    def _version(self) -> Version:
        return parse_testable(self._greet().body["gitVersion"])

    @cached_property
    def _lacks(self) -> dict[str, str]:
        return offers.lacks(self._api.quiet, self.options.allow_cluster_changes, self.options.allow_long_waits)

    @cached_property
    def _nodes(self) -> offers.Nodes:
        return offers.Nodes.of(self._api.quiet)

    def preflight(self) -> None:
        try:
            self.own_version()
            missing = offers.missing_permissions(self._api.quiet)
        except ClusterError as error:
            raise Unavailable(str(error)) from None
        if missing:
            raise Unavailable(
                f"the user of the context {self._api.context.name} may not {', '.join(missing)} throughout the "
                "cluster, and each test works in a new namespace. Grant that, or choose another with --k8s-context."
            )

    def own_version(self) -> Version:
        return self._version

    def own_node_version(self) -> Version | None:
        oldest = self._nodes.oldest_kubelet
        return oldest if oldest and (oldest.line, oldest.patch) != (self._version.line, self._version.patch) else None

    def minors(self) -> list[Version]:
        return [self._version.line]

    def resolve(self, wanted: Version) -> Version:
        if not wanted.covers(self._version):
            raise Unavailable(f"the context {self._api.context.name} is Kubernetes {self._version}, not {wanted}.")
        return self._version

    def check_gates(self, version: Version, gates: Mapping[str, bool]) -> None:
        """Here the gates only say how the cluster is set up, and the kubelets' may differ from the API server's."""
        known = offers.known_gates(self._api.quiet)
        if known and (unknown := sorted(set(gates) - known)):
            raise unknown_choice(f"feature gate on {version}:", unknown[0], known - {"AllAlpha", "AllBeta"})
        if gate := offers.contradicted_gate(self._api.quiet, self._nodes.usable, gates):
            raise InputError(
                f"the cluster's metrics show the feature gate {gate} {'off' if gates[gate] else 'on'}. "
                "--k8s-feature-gates can't change an existing cluster, and only says how it is set up. Leave it out."
            )

    def lacks(self) -> dict[str, str]:
        return self._unexamined() | self._lacks

    def start(self, spec: Spec) -> RunningCluster:
        context, since, lacks = self._api.context, _server_time(self._greet()), self.lacks()
        claim = registry.Claim(spec)
        access = Access(
            name=claim.name,
            backend=self.name,
            spec=spec,
            folder=str(claim.folder),
            kubeconfig=str(claim.folder / "kubeconfig"),
            image=self.options.image or self._preloaded_image() or DEFAULT_IMAGE,
            lacks=lacks,
            avoided_nodes=self._nodes.newer,
            details={"context": context.name, "since": since, "mirror": self.options.mirror or ""}
            | ({"openshift": "true"} if offers.is_openshift(self._api.quiet) else {}),
        )
        cluster = ExistingCluster(access, claim)
        try:
            write_atomically(claim.folder / "kubeconfig", context.as_kubeconfig(), mode=0o600)
            claim.record(access)
            cluster.check_version()
            if spec.controllers:  # `check` and `diff` ask the API server alone
                cluster.check_nodes()
        except BaseException:
            registry.forget(claim.folder)
            claim.release()
            raise
        return cluster

    def attach(self, access: Access) -> RunningCluster:
        return ExistingCluster(access)

    def _greet(self) -> Reply:
        context, proxy = self._api.context, self._api.endpoint.proxy
        try:
            reply = self._api.quiet.get("/version", seconds=_FIRST_ANSWER_SECONDS, obey_retry_after=False)
        except NoAnswer as error:
            remedy = "Check its certificate-authority and tls-server-name"
            if "CERTIFICATE_VERIFY_FAILED" not in str(error):
                remedy = f"Check {'the proxy, and ' if proxy else ''}that the cluster is up and within reach"
            raise ClusterError(f"the context {context.name} can't be reached: {error}. {remedy}.") from None
        if not (reply.ok and isinstance(reply.body.get("gitVersion"), str)):
            raise InputError(
                f"{context.server} doesn't tell its Kubernetes version: {str(reply)[:200]}. "
                f"Check the server and the user of the context {context.name}."
            )
        return reply

    def _preloaded_image(self) -> str | None:
        """The image on the nodes of a cluster from `kubematrix up`, if this is one."""
        ours = (entry.access for entry in registry.entries() if entry.access and entry.state != "abandoned")
        server = self._api.context.server
        return next((own.image for own in ours if own.credentials and own.credentials.server == server), None)


def _server_time(reply: Reply) -> str:
    try:
        now = parsedate_to_datetime(reply.headers["Date"])
    except (KeyError, ValueError):
        now = datetime.datetime.now(datetime.UTC)
    return now.strftime("%Y-%m-%dT%H:%M:%SZ")
