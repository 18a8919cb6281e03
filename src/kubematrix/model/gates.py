"""Feature gates, as users write them and as components take them."""

import re
from collections.abc import Iterable, Mapping

from kubematrix.model.errors import InputError
from kubematrix.model.versions import Version

# A gate that guards an API group has no effect, or stops the API server, unless that group is served too.
# Each row: the gate, the first minor, the first minor that no longer needs it (if that is known), the group version.
_GATED_APIS: list[tuple[str, str, str | None, str]] = [
    ("APIPriorityAndFairness", "1.18", "1.20", "flowcontrol.apiserver.k8s.io/v1alpha1"),
    ("MultiCIDRServiceAllocator", "1.27", "1.31", "networking.k8s.io/v1alpha1"),
    ("MultiCIDRServiceAllocator", "1.31", "1.33", "networking.k8s.io/v1beta1"),
    ("VolumeAttributesClass", "1.29", "1.31", "storage.k8s.io/v1alpha1"),
    ("VolumeAttributesClass", "1.31", "1.34", "storage.k8s.io/v1beta1"),
    ("DynamicResourceAllocation", "1.26", "1.27", "resource.k8s.io/v1alpha1"),
    ("DynamicResourceAllocation", "1.27", "1.31", "resource.k8s.io/v1alpha2"),
    ("DynamicResourceAllocation", "1.31", "1.32", "resource.k8s.io/v1alpha3"),
    ("DynamicResourceAllocation", "1.32", "1.34", "resource.k8s.io/v1beta1"),
    ("DRADeviceTaints", "1.33", "1.35", "resource.k8s.io/v1alpha3"),
    ("DRADeviceTaintRules", "1.35", "1.36", "resource.k8s.io/v1alpha3"),
    ("DRADeviceTaintRules", "1.36", "1.37", "resource.k8s.io/v1beta2"),
    ("DRAResourcePoolStatus", "1.36", None, "resource.k8s.io/v1alpha3"),
    ("APISelfSubjectReview", "1.26", "1.27", "authentication.k8s.io/v1alpha1"),
    ("APISelfSubjectReview", "1.27", "1.28", "authentication.k8s.io/v1beta1"),
    ("MultiCIDRRangeAllocator", "1.25", "1.29", "networking.k8s.io/v1alpha1"),
    ("ValidatingAdmissionPolicy", "1.26", "1.28", "admissionregistration.k8s.io/v1alpha1"),
    ("ValidatingAdmissionPolicy", "1.28", "1.30", "admissionregistration.k8s.io/v1beta1"),
    ("MutatingAdmissionPolicy", "1.32", "1.34", "admissionregistration.k8s.io/v1alpha1"),
    ("MutatingAdmissionPolicy", "1.34", "1.36", "admissionregistration.k8s.io/v1beta1"),
    ("ClusterTrustBundle", "1.27", "1.33", "certificates.k8s.io/v1alpha1"),
    ("ClusterTrustBundle", "1.33", "1.37", "certificates.k8s.io/v1beta1"),
    ("PodCertificateRequest", "1.34", "1.35", "certificates.k8s.io/v1alpha1"),
    ("PodCertificateRequest", "1.35", "1.37", "certificates.k8s.io/v1beta1"),
    ("CoordinatedLeaderElection", "1.31", "1.32", "coordination.k8s.io/v1alpha1"),
    ("CoordinatedLeaderElection", "1.32", "1.33", "coordination.k8s.io/v1alpha2"),
    ("CoordinatedLeaderElection", "1.33", None, "coordination.k8s.io/v1beta1"),
    ("StorageVersionMigrator", "1.30", "1.35", "storagemigration.k8s.io/v1alpha1"),
    ("StorageVersionMigrator", "1.35", "1.37", "storagemigration.k8s.io/v1beta1"),
    ("StorageVersionAPI", "1.20", None, "internal.apiserver.k8s.io/v1alpha1"),
    ("CSIStorageCapacity", "1.19", "1.21", "storage.k8s.io/v1alpha1"),
    ("GenericWorkload", "1.35", "1.36", "scheduling.k8s.io/v1alpha1"),
    ("GenericWorkload", "1.36", "1.37", "scheduling.k8s.io/v1alpha2"),
    ("GenericWorkload", "1.37", None, "scheduling.k8s.io/v1beta1"),
]


def parse_gates(values: Iterable[str]) -> dict[str, bool]:
    gates: dict[str, bool] = {}
    for entry in (entry.strip() for value in values for entry in value.split(",") if entry.strip()):
        match = re.fullmatch(r"(\w+)\s*=\s*(true|false)", entry, re.IGNORECASE | re.ASCII)
        if not match:
            raise InputError(f"{entry!r} is not a feature gate setting. Write Name=true or Name=false.")
        name, enabled = match[1], match[2].lower() == "true"
        if name in ("AllAlpha", "AllBeta"):
            raise InputError(f"{name} doesn't say which behaviours to expect. Name each gate instead.")
        if gates.setdefault(name, enabled) != enabled:
            raise InputError(f"the feature gate {name} is set to both true and false. Keep one.")
    return gates


def format_switches(switches: Mapping[str, bool]) -> str:
    """The value of --feature-gates or --runtime-config."""
    return ",".join(f"{name}={str(enabled).lower()}" for name, enabled in sorted(switches.items()))


def gated_apis(gates: Mapping[str, bool], version: Version) -> dict[str, str]:
    """The group version that each gate which is turned on needs on this version, if it needs one."""
    return {
        gate: api
        for gate, first, end, api in _GATED_APIS
        if gates.get(gate) and version.at_least(first) and not (end and version.at_least(end))
    }


def apis_for(gates: Mapping[str, bool], version: Version) -> dict[str, bool]:
    """The --runtime-config entries that these gates need on this version."""
    return dict.fromkeys(gated_apis(gates, version).values(), True)
