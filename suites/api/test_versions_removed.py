import re

import pytest

from kubematrix.testing import ApiVersion

from ..samples import definition, thing, workload
from ..storage.setups import spare
from ..tables import row

GUIDE = "https://kubernetes.io/docs/reference/using-api/deprecation-guide/"
# A request for the name "sample", whose key was thrown away.
CSR = (
    "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlIS01ITUNBUUF3RVRFUE1BMEdBMVVFQXd3R2MyRnRjR3hsTUZrd0V3WUhLb1pJ"
    "emowQ0FRWUlLb1pJemowRApBUWNEUWdBRTA1UEZMd2lGMWdQL0ZWUU1WYzFXa1hLRk5MekpyMWM2T0wrQWpIaVYxZ21OazYxNC91QkkrVkUyCnhi"
    "OWw5M09qZUEvVEtpVjBBVm44d3Z5UW9YOTZsYUFBTUFvR0NDcUdTTTQ5QkFNQ0EwY0FNRVFDSUVFcHlMR0sKY0xiVTUycWx5Z05SSStHSHV0R24r"
    "eHZ3UHJVOThVeUdLQXpWQWlCcXlva3hMQUZIZXNhTTlZZkVRcmVrT2JxSApwRS84QzFWdFE4ZFErWHBTanc9PQotLS0tLUVORCBDRVJUSUZJQ0FU"
    "RSBSRVFVRVNULS0tLS0K"
)
HOOK = {"name": "a.kubematrix.test", "clientConfig": {"service": {"namespace": "none", "name": "none"}}}
HOOKS = [HOOK | {"sideEffects": "None", "admissionReviewVersions": ["v1beta1"]}]
ROLE_REF = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "view"}
REVIEW = {"user": "nobody", "nonResourceAttributes": {"path": "/version", "verb": "get"}}
AUTOSCALER = {"maxReplicas": 2, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "none"}}
ANY = {"rule": "RunAsAny"}
EVENT = {"eventTime": "2026-01-01T00:00:00.000000Z", "action": "Test", "reason": "Test", "type": "Normal"}
FLOW_CONTROL = {
    "flowschemas": thing("FlowSchema", spec={"priorityLevelConfiguration": {"name": "catch-all"}}),
    "prioritylevelconfigurations": thing(
        "PriorityLevelConfiguration", spec={"type": "Limited", "limited": {"limitResponse": {"type": "Reject"}}}
    ),
}
ATTRIBUTES = thing("VolumeAttributesClass", driverName="kubematrix.test", parameters={"iops": "7000"})
GROUPS = {"podGroupTemplates": [{"name": "workers", "schedulingPolicy": {"basic": {}}}]}
NAMESPACED = {"leases", "events", "roles", "rolebindings", "cronjobs", "poddisruptionbudgets"}
NAMESPACED |= {"horizontalpodautoscalers", "csistoragecapacities", "workloads"}


def event(namespace, name):
    regarding = {"kind": "ConfigMap", "namespace": namespace.name, "name": name}
    reporter = {"reportingController": "kubematrix.test/sample", "reportingInstance": "one"}
    return thing("Event", regarding=regarding, **EVENT, **reporter)(namespace, name)


def api_service(namespace, name):
    """With no `service` it would be local, so it could stall nobody's discovery."""
    group = f"{namespace.name}.kubematrix.test"
    spec = {"group": group, "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1}
    return thing("APIService", spec=spec)(namespace, f"v1.{group}")


def ip_address(namespace, _):
    owner = {"group": "", "resource": "services", "namespace": namespace.name, "name": "none"}
    return thing("IPAddress", spec={"parentRef": owner})(namespace, "192.0.2.7")


def removed(id, default, old, kinds, samples, remedy="", later=("v1",), **marker):
    """`samples` are by plural, and fit the old version and the `later` ones alike."""
    olds, kinds = old.split(), tuple(kinds.split())
    rules = [ApiVersion(one, kinds[n : n + 1] if len(olds) > 1 else kinds) for n, one in enumerate(olds)]
    groups = olds if len(olds) > 1 else olds * len(samples)
    must = (
        f"{' and '.join(dict.fromkeys(olds))} MUST no longer take {', '.join(kinds)}"
        + ", while a later version does" * bool(later)
    )
    cases = [(version, plural, sample) for version, (plural, sample) in zip(groups, samples.items(), strict=True)]
    # A bare "v1" would read as the core group's.
    successors = " or ".join(dict.fromkeys(rf"{one.partition('/')[0]}/\1" for one in olds))
    remedy = re.sub(r"(?<=^Use )(v\d)", successors, remedy or "Use v1.")
    return row(id, f"{must}.", default, cases, later, affects=rules, remedy=remedy, docs=GUIDE, **marker)


ROWS = [
    removed(
        "api/crd-v1beta1-removed",
        "1.22",
        "apiextensions.k8s.io/v1beta1",
        "CustomResourceDefinition",
        {"customresourcedefinitions": definition({"type": "string"})},
        "Use v1, which wants a scope, and a structural schema in each of the versions.",
    ),
    removed(
        "api/webhook-configuration-v1beta1-removed",
        "1.22",
        "admissionregistration.k8s.io/v1beta1",
        "ValidatingWebhookConfiguration MutatingWebhookConfiguration",
        {
            "validatingwebhookconfigurations": thing("ValidatingWebhookConfiguration", webhooks=HOOKS),
            "mutatingwebhookconfigurations": thing("MutatingWebhookConfiguration", webhooks=HOOKS),
        },
        "Use v1. Add sideEffects and admissionReviewVersions, and spell out failurePolicy, matchPolicy and "
        "timeoutSeconds, whose defaults differ.",
    ),
    removed(
        "api/api-service-v1beta1-removed",
        "1.22",
        "apiregistration.k8s.io/v1beta1",
        "APIService",
        {"apiservices": api_service},
    ),
    removed(
        "api/lease-v1beta1-removed",
        "1.22",
        "coordination.k8s.io/v1beta1",
        "Lease",
        {"leases": thing("Lease")},
        "Use v1. Controllers that elect a leader need a newer client library.",
    ),
    removed(
        "api/events-v1beta1-removed",
        "1.25",
        "events.k8s.io/v1beta1",
        "Event",
        {"events": event},
        "Use v1, which requires eventTime, action, reason, type and both reporting fields.",
    ),
    *(
        removed(
            id,
            default,
            f"flowcontrol.apiserver.k8s.io/{version}",
            "FlowSchema PriorityLevelConfiguration",
            FLOW_CONTROL,
            "Use the newest version. From v1beta3, assuredConcurrencyShares is nominalConcurrencyShares.",
            later,
        )
        for id, default, version, later in [
            ("api/flow-control-v1beta1-removed", "1.26", "v1beta1", ("v1", "v1beta3")),
            ("api/flowcontrol-v1beta2-removed", "1.29", "v1beta2", ("v1",)),
            ("api/flowcontrol-v1beta3-removed", "1.32", "v1beta3", ("v1",)),
        ]
    ),
    removed(
        "auth/rbac-v1beta1-removed",
        "1.22",
        "rbac.authorization.k8s.io/v1beta1",
        "Role ClusterRole RoleBinding ClusterRoleBinding",
        {
            "roles": thing("Role"),
            "clusterroles": thing("ClusterRole"),
            "rolebindings": thing("RoleBinding", roleRef=ROLE_REF),
            "clusterrolebindings": thing("ClusterRoleBinding", roleRef=ROLE_REF),
        },
    ),
    removed(
        "auth/reviews-v1beta1-removed",
        "1.22",
        "authentication.k8s.io/v1beta1 authorization.k8s.io/v1beta1",
        "TokenReview SubjectAccessReview",
        {
            "tokenreviews": lambda *_: {"kind": "TokenReview", "spec": {"token": "none"}},
            "subjectaccessreviews": lambda *_: {"kind": "SubjectAccessReview", "spec": REVIEW},
        },
        "Use v1, where a review's spec.group is spec.groups.",
        needs="cluster-changes",  # the token may be passed on to the cluster's authenticator
    ),
    removed(
        "auth/csr-v1beta1-removed",
        "1.22",
        "certificates.k8s.io/v1beta1",
        "CertificateSigningRequest",
        {
            "certificatesigningrequests": thing(
                "CertificateSigningRequest",
                spec={"request": CSR, "signerName": "kubematrix.test/none", "usages": ["client auth"]},
            )
        },
        "Use v1, which needs signerName and usages, and has no general signer: bring your own.",
    ),
    removed(
        "auth/pod-security-policy-removed",
        "1.25",
        "policy/v1beta1",
        "PodSecurityPolicy",
        {
            "podsecuritypolicies": thing(
                "PodSecurityPolicy", spec=dict.fromkeys(("seLinux", "runAsUser", "fsGroup", "supplementalGroups"), ANY)
            )
        },
        "Move to Pod Security admission first, and take PodSecurityPolicy out of --enable-admission-plugins.",
        later=(),
    ),
    removed("workloads/cronjob-v1beta1-removed", "1.25", "batch/v1beta1", "CronJob", {"cronjobs": workload("CronJob")}),
    removed(
        "workloads/pdb-v1beta1-removed",
        "1.25",
        "policy/v1beta1",
        "PodDisruptionBudget",
        {"poddisruptionbudgets": thing("PodDisruptionBudget", spec={"minAvailable": 1})},
        "Use v1, where an empty selector covers every pod of the namespace, and not none.",
    ),
    *(
        removed(
            f"workloads/hpa-{version}-removed",
            default,
            f"autoscaling/{version}",
            "HorizontalPodAutoscaler",
            {"horizontalpodautoscalers": thing("HorizontalPodAutoscaler", spec=AUTOSCALER)},
            remedy,
            ("v2",),
        )
        for version, default, remedy in [
            ("v2beta1", "1.25", "Use v2, where targetAverageUtilization is target.averageUtilization, with a type."),
            ("v2beta2", "1.26", "Use v2."),
        ]
    ),
    removed(
        "scheduling/priority-class-v1beta1-removed",
        "1.22",
        "scheduling.k8s.io/v1beta1",
        "PriorityClass",
        {"priorityclasses": thing("PriorityClass", value=7)},
    ),
    removed(
        "storage/v1beta1-removed",
        "1.22",
        "storage.k8s.io/v1beta1",
        "StorageClass CSIDriver CSINode VolumeAttachment",
        {
            "storageclasses": thing("StorageClass", provisioner="kubematrix.test/none"),
            "csidrivers": thing("CSIDriver", spec={}),
            "csinodes": thing("CSINode", spec={"drivers": []}),
            "volumeattachments": thing(
                "VolumeAttachment",
                spec={"attacher": "none", "nodeName": "none", "source": {"persistentVolumeName": "none"}},
            ),
        },
        "Use v1, and update the CSI sidecars.",
    ),
    removed(
        "storage/capacity-v1beta1-removed",
        "1.27",
        "storage.k8s.io/v1beta1",
        "CSIStorageCapacity",
        {"csistoragecapacities": thing("CSIStorageCapacity", storageClassName="none")},
        "Use v1, and update external-provisioner.",
    ),
    removed(
        "node/runtime-class-v1beta1-removed",
        "1.25",
        "node.k8s.io/v1beta1",
        "RuntimeClass",
        {"runtimeclasses": thing("RuntimeClass", handler="none")},
    ),
    # These were never served by default, so they get a cluster that serves all it can.
    removed(
        "storage/attributes-class-v1alpha1-removed",
        "1.35",
        "storage.k8s.io/v1alpha1",
        "VolumeAttributesClass",
        {"volumeattributesclasses": ATTRIBUTES},
        setup=spare,
    ),
    removed(
        "storage/attributes-class-v1beta1-removed",
        "1.37",
        "storage.k8s.io/v1beta1 networking.k8s.io/v1beta1 networking.k8s.io/v1beta1",
        "VolumeAttributesClass ServiceCIDR IPAddress",
        {
            "volumeattributesclasses": ATTRIBUTES,
            "servicecidrs": thing("ServiceCIDR", spec={"cidrs": ["192.0.2.0/24"]}),
            "ipaddresses": ip_address,
        },
        "Use v1, and update the CSI sidecars that still read v1beta1.",
        setup=spare,
    ),
    removed(
        "scheduling/workload-v1alpha2-removed",
        "1.37",
        "scheduling.k8s.io/v1alpha2",
        "Workload",
        {"workloads": thing("Workload", spec=GROUPS)},
        "Delete all Workloads and PodGroups before the upgrade, and make them again in v1beta1.",
        ("v1", "v1beta1"),
        setup=spare,
    ),
]


@pytest.mark.parametrize(("cases", "later"), ROWS)
def test_version_removed(namespace, observed, cases, later):
    """Each object is sent as a dry run, whatever discovery says."""

    def send(api_version, plural, sample):
        made = sample(namespace, namespace.name) | {"apiVersion": api_version}
        if (api_version, plural) == ("apiextensions.k8s.io/v1beta1", "customresourcedefinitions"):
            del made["spec"]["versions"][0]["schema"]  # there, a lone version's schema goes elsewhere
        scope = f"namespaces/{namespace.name}/" * (plural in NAMESPACED)
        return made, namespace.api.request(
            "POST", f"/apis/{api_version}/{scope}{plural}", made, params={"dryRun": "All"}
        )

    old = [send(*case) for case in cases]
    if all(reply.status == 201 for _, reply in old):
        return observed.absent("the old version takes each object")
    assert all(reply.status == 404 for _, reply in old), [reply for _, reply in old]
    for (api_version, plural, sample), (subject, _) in zip(cases, old, strict=True):
        successors = (send(f"{api_version.partition('/')[0]}/{version}", plural, sample) for version in later)
        control, reply = next((sent for sent in successors if sent[1].status != 404), ({}, None))
        if later and reply is None:
            return observed.absent("neither it nor a successor has arrived yet")
        assert reply.status == 201 if later else namespace.serves("policy/v1/PodDisruptionBudget"), reply
        observed.affected(subject, control=control)
    return observed.present()
