"""Which kinds a server serves, and what to use in place of one that it doesn't."""

import re
from difflib import get_close_matches
from functools import cached_property

from kubematrix.client.api import Api
from kubematrix.client.discovery import Discovery, Resource, group_path, is_built_in
from kubematrix.manifests import Manifest
from kubematrix.model.errors import ClusterError

_API_VERSION = re.compile(r"([a-z0-9][a-z0-9.-]{0,252}/)?[a-z][a-z0-9-]{0,62}")
_VENDORS = {
    "OpenShift": r".*\.openshift\.io|operators\.coreos\.com",
    "GKE": r"(.*\.)?(gke\.io|cloud\.google\.com)",
    "EKS": r"(vpcresources|networking)\.k8s\.aws|(.*\.)?(eks|k8s)\.amazonaws\.com",
    "AKS": r"(.*\.)?(aks|acn)\.azure\.com",
    "Rancher": r".*\.cattle\.io",
    "Tanzu": r".*\.tanzu\.vmware\.com",
}
_WITHOUT_SUCCESSOR = {
    "PodSecurityPolicy": "Use Pod Security admission, with the pod-security.kubernetes.io labels of a namespace.",
    "PodPreset": "Set the values in the pod template, or use a mutating webhook.",
    "AuditSink": "Use the API server's audit webhook.",
}


class Serving:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._resources: dict[str, dict[str, Resource]] = {}

    def find(self, api_version: str, kind: str) -> Resource | None:
        return self._kinds(api_version).get(kind)

    def explain(self, manifest: Manifest, about_its_crd: str | None) -> str:
        """Why the object's kind is not served, and what to do."""
        group, kind = manifest.group, manifest.kind
        fact = f"{manifest.api_version} {kind} is not served."
        if about_its_crd:
            return f"{fact} {about_its_crd}"
        if self._api_version_is_down(manifest.api_version):
            raise ClusterError(f"the server of {manifest.api_version} doesn't answer")
        if successor := self.successor(group, kind):
            return f"{fact} Use {successor}."
        if is_built_in(group) and kind in _WITHOUT_SUCCESSOR:
            return f"{fact} {_WITHOUT_SUCCESSOR[kind]}"
        by_lower_case = {name.lower(): name for name in self._kinds(manifest.api_version)}
        if close := get_close_matches(kind.lower(), by_lower_case, n=1, cutoff=0.85):
            return f"{fact} Did you mean {by_lower_case[close[0]]}?"
        if is_built_in(group):
            return f"{fact} This version has no such kind, or has it switched off (see --k8s-feature-gates)."
        if vendor := next((name for name, groups in _VENDORS.items() if re.fullmatch(groups, group)), None):
            return f"{fact} It is {vendor}'s own API. Try it on your cluster: check --k8s-backend existing."
        return f"{fact} Its CustomResourceDefinition (CRD) is missing: add the file that holds it to the paths."

    def successor(self, group: str, kind: str) -> str | None:
        # A kind of Kubernetes' own may have moved to another group, as Ingress did.
        groups = [group, *(filter(is_built_in, self._groups) if is_built_in(group) else ())]
        return next((one for name in groups for one in self._groups.get(name, ()) if self.find(one, kind)), None)

    def _kinds(self, api_version: str) -> dict[str, Resource]:
        if api_version not in self._resources:
            found = Discovery(self._api).resources(api_version) if _API_VERSION.fullmatch(api_version) else []
            self._resources[api_version] = {resource.kind: resource for resource in found}
        return self._resources[api_version]

    def _api_version_is_down(self, api_version: str) -> bool:
        listed = api_version in self._groups.get(api_version.rpartition("/")[0], ())
        return listed and not self._kinds(api_version) and self._api.get(group_path(api_version)).status == 503

    @cached_property
    def _groups(self) -> dict[str, list[str]]:
        """Each group's versions, the preferred one first. "extensions" is last, as its kinds have better homes."""
        groups = sorted(self._api.get("/apis").require()["groups"], key=lambda group: group["name"] == "extensions")
        return {"": ["v1"]} | {g["name"]: [version["groupVersion"] for version in g["versions"]] for g in groups}
