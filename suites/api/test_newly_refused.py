import re

import pytest

from kubematrix.testing import Field, ObjectsWith, PodsWith

from ..samples import pod, send, thing, workload
from ..tables import row

NO_LABEL_VALUE = r"(?!([A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?)?$).*"
VALUES = "matchExpressions[].values[]"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
HOST_BITS = r"\d+\.\d+\.\d+\.[1-9]\d*/(1?\d|2[0-4])"
"""The usual slip. A server finds the others."""
SYSCTL = {"sysctls": [{"name": "net.ipv4.ip_local_port_range", "value": "2000 3000"}]}
IPC_SYSCTL = {"sysctls": [{"name": "kernel.shm_rmid_forced", "value": "1"}]}
UNRESTRICTED = ["cluster-changes"]
"""For a pod that Pod Security would refuse."""


def refused(id, default, what, saying, bad, good, affects, remedy, **marker):
    """`bad` and `good` are a sample each, or lists of them that pair up."""
    pairs = list(zip(bad, good, strict=True)) if isinstance(bad, list) else [(bad, good)]
    marker |= {"affects": affects, "harm": "refused" if affects else None}
    return row(id, f"{what} MUST be refused.", default, saying, pairs, remedy=remedy, **marker)


def policy(**spec):
    return thing("NetworkPolicy", "networking.k8s.io/v1", spec={"podSelector": {}, **spec})


def among(value):
    return {"matchExpressions": [{"key": "app", "operator": "In", "values": [value]}]}


def on_nodes(value):
    required = {REQUIRED: {"nodeSelectorTerms": [among(value)]}}
    return pod(affinity={"nodeAffinity": required})


def selecting(value):
    apart = {REQUIRED: [{"topologyKey": "zone", "labelSelector": among(value)}]}
    return [
        policy(podSelector=among(value)),
        thing("PodDisruptionBudget", spec={"minAvailable": 1, "selector": among(value)}),
        pod(affinity={"podAntiAffinity": apart}),
    ]


def spread(value):
    constraint = {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule"}
    selectors = {"matchLabels": {"app": value}}, among(value)
    return [pod(topologySpreadConstraints=[constraint | {"labelSelector": one}]) for one in selectors]


def huge(size):
    container = {"resources": {"limits": {"hugepages-2Mi": size, "memory": "64Mi"}}}
    return [pod(container=container), with_init(container)]


def addressed(cidr, address):
    peers = [{"ipBlock": {"cidr": cidr}}]
    aliases = [{"ip": address, "hostnames": ["alias"]}]
    return [policy(ingress=[{"from": peers}]), policy(egress=[{"to": peers}]), pod(hostAliases=aliases)]


def stateful(name=None, service="web", **options):
    make = workload("StatefulSet", {"serviceName": service}, **options)
    return lambda namespace, own: make(namespace, name or own)


def autoscaler(**version):
    target = {"kind": "Deployment", "name": "web", **version}
    return thing("HorizontalPodAutoscaler", "autoscaling/v1", spec={"maxReplicas": 2, "scaleTargetRef": target})


def with_device(**spec):
    volumes = [{"name": "disk", "persistentVolumeClaim": {"claimName": "disk"}}]
    return pod(container={"volumeDevices": [{"name": "disk", "devicePath": "/dev/disk"}]}, volumes=volumes, **spec)


def with_init(settings):
    def make(namespace, name):
        made = namespace.pod(name)
        made["spec"]["initContainers"] = [made["spec"]["containers"][0] | {"name": "init", **settings}]
        made["spec"]["restartPolicy"] = "Always"
        return made

    return make


def resized(policy):
    return with_init({"resizePolicy": [{"resourceName": "memory", "restartPolicy": policy}]})


ROWS = [
    refused(
        "node/hugepages-whole-pages",
        "1.21",
        "A pod whose huge pages are no multiple of the page's size",
        "not positive integer multiple",
        huge("3Mi"),
        huge("4Mi"),
        PodsWith("*[].resources.limits.hugepages-2Mi", r"\d*[13579]Mi"),
        "Round the amount up to whole pages.",
    ),
    refused(
        "api/label-selector-values-validated",
        "1.26",
        "A new selector whose expression has a value that no label can have",
        r"elector\.matchExpressions\[0\]\.values\[0\]",
        selecting("not valid"),
        selecting("valid"),
        [
            ObjectsWith(f"spec.*.{VALUES}", NO_LABEL_VALUE, kind="NetworkPolicy|PodDisruptionBudget"),
            PodsWith(f"affinity.*.{REQUIRED}[].labelSelector.{VALUES}", NO_LABEL_VALUE),
        ],
        "Correct the value, also in budgets, webhooks and affinity terms. Stored objects stay editable.",
    ),
    refused(
        "scheduling/spread-selector-validated",
        "1.27",
        "A new pod whose spread constraint has a malformed selector",
        r"topologySpreadConstraints\[0\]\.labelSelector",
        spread("not valid"),
        spread("valid"),
        [
            PodsWith(f"topologySpreadConstraints[].labelSelector.{values}", NO_LABEL_VALUE)
            for values in ("matchLabels.*", VALUES)
        ],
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
        "A pod in the host's network or IPC namespace that sets a sysctl of that namespace",
        "may not be specified when 'host(Network|IPC)' is true",
        [pod(hostNetwork=True, securityContext=SYSCTL), pod(hostIPC=True, securityContext=IPC_SYSCTL)],
        [pod(hostIPC=True, securityContext=SYSCTL), pod(hostNetwork=True, securityContext=IPC_SYSCTL)],
        [
            PodsWith("securityContext.sysctls[].name", names, also=Field(shared, "true"))
            for shared, names in (("hostNetwork", "net[./].*"), ("hostIPC", "(kernel[./](shm|msg|sem)|fs[./]mqueue).*"))
        ],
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
        PodsWith(f"affinity.nodeAffinity.{REQUIRED}.nodeSelectorTerms[].{VALUES}", NO_LABEL_VALUE),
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
        PodsWith("*[].volumeDevices[]", also=Field("hostUsers", "false")),
        "Drop either hostUsers: false or the device.",
        also_gates="UserNamespacesSupport",
        kep=127,
    ),
    refused(
        "node/init-restart-resize-policy-refused",
        "1.36",
        "An ordinary init container with the resize policy RestartContainer",
        "non-sidecar",
        resized("RestartContainer"),
        resized("NotRequired"),
        PodsWith("initContainers[]", '(?!.*"restartPolicy":"Always").*"restartPolicy":"RestartContainer".*'),
        "Remove that policy.",
        kep=1287,
    ),
    refused(
        "networking/strict-ip-validation",
        "1.36",
        "A new CIDR with bits beyond its prefix, or an address with leading zeros,",
        "must not have (bits set beyond the prefix length|leading 0s)",
        addressed("192.0.2.5/24", "192.0.002.5"),
        addressed("192.0.2.0/24", "192.0.2.5"),
        [
            ObjectsWith("spec.*[].*[].ipBlock.cidr", HOST_BITS, kind="NetworkPolicy"),
            PodsWith("hostAliases[].ip", r"(\d+\.)*0\d+(\.\d+)*"),
        ],
        "Write addresses and ranges in their canonical form, with no leading zeros or host bits, in every kind.",
        gate="StrictIPCIDRValidation",
        alpha="1.33",
        kep=4858,
    ),
]


@pytest.mark.parametrize(("saying", "pairs"), ROWS)
def test_newly_refused(namespace, observed, saying, pairs):
    """Each control differs in the one thing, and is accepted on both sides."""
    replies = []
    for bad, good in pairs:
        control, accepted = send(namespace, good, "control")
        assert accepted.status == 201, accepted
        subject, reply = send(namespace, bad, "subject")
        observed.affected(subject, control=control)
        replies.append(reply)
    if all(reply.status == 201 for reply in replies):
        return observed.absent("it is accepted")
    for reply in replies:
        assert reply.status == 422 and re.search(saying, reply.message), reply
    return observed.present()
