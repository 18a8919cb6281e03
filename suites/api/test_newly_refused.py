import re

import pytest

from kubematrix.testing import Field, ObjectsWith, PodsWith

from ..samples import pod, send, thing, workload
from ..tables import row

NO_LABEL_VALUE = r".*[^\w.-].*"
SYSCTL = {"sysctls": [{"name": "net.ipv4.ip_local_port_range", "value": "2000 3000"}]}
UNRESTRICTED = ["cluster-changes"]
"""For a pod that Pod Security would refuse."""


def refused(id, default, what, saying, bad, good, affects, remedy, **marker):
    return row(id, f"{what} MUST be refused.", default, saying, bad, good, affects=affects, remedy=remedy, **marker)


def policy(**spec):
    return thing("NetworkPolicy", "networking.k8s.io/v1", spec={"podSelector": {}, **spec})


def among(value):
    return {"matchExpressions": [{"key": "app", "operator": "In", "values": [value]}]}


def on_nodes(value):
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [among(value)]}}
    return pod(affinity={"nodeAffinity": required})


def spread(value):
    constraint = {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule"}
    return pod(topologySpreadConstraints=[constraint | {"labelSelector": {"matchLabels": {"app": value}}}])


def huge(size):
    return pod(container={"resources": {"limits": {"hugepages-2Mi": size, "memory": "64Mi"}}})


def stateful(name=None, service="web", **options):
    make = workload("StatefulSet", {"serviceName": service}, **options)
    return lambda namespace, own: make(namespace, name or own)


def autoscaler(**version):
    target = {"kind": "Deployment", "name": "web", **version}
    return thing("HorizontalPodAutoscaler", "autoscaling/v1", spec={"maxReplicas": 2, "scaleTargetRef": target})


def with_device(**spec):
    volumes = [{"name": "disk", "persistentVolumeClaim": {"claimName": "disk"}}]
    return pod(container={"volumeDevices": [{"name": "disk", "devicePath": "/dev/disk"}]}, volumes=volumes, **spec)


def with_init(policy):
    def make(namespace, name):
        made = namespace.pod(name)
        resize = [{"resourceName": "memory", "restartPolicy": policy}]
        made["spec"]["initContainers"] = [made["spec"]["containers"][0] | {"name": "init", "resizePolicy": resize}]
        made["spec"]["restartPolicy"] = "Always"
        return made

    return make


ROWS = [
    refused(
        "node/hugepages-whole-pages",
        "1.21",
        "A pod whose huge pages are no multiple of the page's size",
        "not positive integer multiple",
        huge("3Mi"),
        huge("4Mi"),
        PodsWith("containers[].resources.limits.hugepages-2Mi", r"\d*[13579]Mi"),
        "Round the amount up to whole pages.",
    ),
    refused(
        "api/label-selector-values-validated",
        "1.26",
        "A new selector whose expression has a value that no label can have",
        r"podSelector\.matchExpressions\[0\]\.values\[0\]",
        policy(podSelector=among("not valid")),
        policy(podSelector=among("valid")),
        ObjectsWith("spec.podSelector.matchExpressions[].values[]", NO_LABEL_VALUE, kind="NetworkPolicy"),
        "Correct the value, also in budgets, webhooks and affinity terms. Stored objects stay editable.",
    ),
    refused(
        "scheduling/spread-selector-validated",
        "1.27",
        "A new pod whose spread constraint has a malformed selector",
        r"topologySpreadConstraints\[0\]\.labelSelector",
        spread("not valid"),
        spread("valid"),
        PodsWith("topologySpreadConstraints[].labelSelector.matchLabels.*", NO_LABEL_VALUE),
        "Correct the selector before the upgrade.",
    ),
    refused(
        "workloads/statefulset-name-is-label",
        "1.27",
        "A new StatefulSet with a dot in its name",
        r"metadata\.name",
        stateful("a.b"),
        stateful("a-b"),
        ObjectsWith("metadata.name", r".*\..*", kind="StatefulSet"),
        "Rename it. It never could have pods.",
    ),
    refused(
        "workloads/cronjob-tz-refused",
        "1.29",
        "A new CronJob with TZ or CRON_TZ in its schedule",
        "cannot use TZ or CRON_TZ in schedule|Expected exactly 5 fields",
        workload("CronJob", {"schedule": "TZ=UTC 0 0 1 1 *"}),
        workload("CronJob"),
        ObjectsWith("spec.schedule", ".*TZ=.*", kind="CronJob"),
        "Use spec.timeZone. Stored CronJobs keep working, but can't be made again.",
        introduced="1.22",
        kep=3140,
    ),
    refused(
        "node/host-namespace-sysctls",
        "1.29",
        "A pod on the host's network that sets a network sysctl",
        "may not be specified when 'hostNetwork' is true",
        pod(hostNetwork=True, securityContext=SYSCTL),
        pod(securityContext=SYSCTL),
        PodsWith("securityContext.sysctls[].name", r"net[./].*", also=Field("hostNetwork", "true")),
        "Drop the sysctl. Such pods never ran.",
        needs=UNRESTRICTED,
    ),
    refused(
        "api/controller-revision-json",
        "1.31",
        "A ControllerRevision whose data is no JSON object",
        "must be a valid JSON object",
        thing("ControllerRevision", revision=1, data=["a"]),
        thing("ControllerRevision", revision=1, data={"a": 1}),
        ObjectsWith("data", r"[^{].*", kind="ControllerRevision"),
        "Wrap the data in an object.",
    ),
    refused(
        "scheduling/node-affinity-values",
        "1.33",
        "A new pod whose required node affinity has a value that no label can have",
        r"nodeSelectorTerms\[0\]\.matchExpressions\[0\]\.values\[0\]",
        on_nodes("not valid"),
        on_nodes("valid"),
        PodsWith(
            "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[]"
            ".matchExpressions[].values[]",
            NO_LABEL_VALUE,
        ),
        "Correct the value.",
    ),
    refused(
        "workloads/statefulset-service-name",
        "1.33",
        "A new StatefulSet whose serviceName is no DNS label",
        r"spec\.serviceName",
        stateful(service="a.b"),
        stateful(service="a-b"),
        ObjectsWith("spec.serviceName", r".*[^a-z0-9-].*", kind="StatefulSet"),
        "Make it again with the Service's plain name. It never could have pods.",
    ),
    refused(
        "workloads/statefulset-template-validated",
        "1.34",
        "A new StatefulSet whose pod template is invalid",
        r"spec\.template\.spec\.containers\[0\]\.volumeMounts\[0\]\.name",
        stateful(container={"volumeMounts": [{"name": "data", "mountPath": "/data"}]}),
        stateful(
            container={"volumeMounts": [{"name": "data", "mountPath": "/data"}]},
            volumes=[{"name": "data", "emptyDir": {}}],
        ),
        (),
        "Correct the template, even where a webhook used to repair each pod. kubematrix check finds such sets.",
    ),
    refused(
        "workloads/autoscaler-target-version",
        "1.34",
        "A new autoscaler whose target has no API group",
        r"scaleTargetRef\.apiVersion",
        autoscaler(),
        autoscaler(apiVersion="apps/v1"),
        ObjectsWith(
            "spec.scaleTargetRef.kind",
            "(?!ReplicationController$).*",
            kind="HorizontalPodAutoscaler",
            unless=Field("spec.scaleTargetRef.apiVersion", "[^/]+/[^/]+"),
        ),
        "Write the target's whole apiVersion, such as apps/v1.",
    ),
    refused(
        "node/user-namespace-block-devices",
        "1.34",
        "A pod in a user namespace that has a block device",
        "volumeDevices",
        with_device(hostUsers=False),
        with_device(),
        PodsWith("containers[].volumeDevices[]", also=Field("hostUsers", "false")),
        "Drop either hostUsers: false or the device.",
        also_gates="UserNamespacesSupport",
        kep=127,
    ),
    refused(
        "node/init-restart-resize-policy-refused",
        "1.36",
        "An ordinary init container with the resize policy RestartContainer",
        "non-sidecar",
        with_init("RestartContainer"),
        with_init("NotRequired"),
        PodsWith(
            "initContainers[].resizePolicy[].restartPolicy",
            "RestartContainer",
            unless=Field("initContainers[].restartPolicy", "Always"),
        ),
        "Remove that policy.",
        kep=1287,
    ),
    refused(
        "networking/strict-ip-validation",
        "1.36",
        "A new CIDR with bits beyond its prefix",
        "must not have bits set beyond the prefix length",
        policy(ingress=[{"from": [{"ipBlock": {"cidr": "192.0.2.5/24"}}]}]),
        policy(ingress=[{"from": [{"ipBlock": {"cidr": "192.0.2.0/24"}}]}]),
        ObjectsWith(
            "spec.ingress[].from[].ipBlock.cidr", r"\d+\.\d+\.\d+\.[1-9]\d*/(1?\d|2[0-4])", kind="NetworkPolicy"
        ),
        "Write addresses and ranges in their canonical form, with no leading zeros or host bits, in every kind.",
        gate="StrictIPCIDRValidation",
        alpha="1.33",
        kep=4858,
    ),
]


@pytest.mark.parametrize(("saying", "bad", "good"), ROWS)
def test_newly_refused(namespace, observed, saying, bad, good):
    """The control differs in the one thing, and is accepted on both sides."""
    control, accepted = send(namespace, good, "control")
    assert accepted.status == 201, accepted
    subject, reply = send(namespace, bad, "subject")
    if reply.status == 201:
        return observed.absent("it is accepted")
    assert reply.status == 422 and re.search(saying, reply.message), reply
    observed.affected(subject, control=control)
    return observed.present()
