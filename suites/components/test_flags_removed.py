import re

import pytest

from kubematrix.testing import Flags

from ..tables import row
from .kubeadm import NO_TOOLS

API, MANAGER, SCHEDULER, KUBELET, PROXY = COMPONENTS = (
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "kubelet",
    "kube-proxy",
)
KLOG = "logtostderr alsologtostderr log-dir log-file log-file-max-size stderrthreshold skip-headers add-dir-header"
KLOG += " log-backtrace-at one-output skip-log-headers"
CADVISOR = "containerd containerd-namespace machine-id-file boot-id-file enable-load-reader event-storage-age-limit"
CADVISOR += " event-storage-event-limit storage-driver-db storage-driver-host"
INVENTED = "kubematrix-no-such-flag"


def removed(id, default, flags, remedy="Drop them.", **marker):
    """`flags` are by program. The very first decides, so it must be one that every older release has."""
    rules = [Flags(program, tuple(names.split())) for program, names in flags.items()]
    listed = "; ".join(f"{rule.program}: {', '.join(f'--{name}' for name in rule.names)}" for rule in rules)
    must = f"These flags MUST be unknown. {listed}."
    return row(id, must, default, rules, affects=rules, remedy=remedy, needs="binaries", apart=True, **marker)


ROWS = [
    removed(
        "components/flags-removed-1-18",
        "1.18",
        {API: "enable-inflight-quota-handler"},
        "Use --enable-priority-and-fairness.",
    ),
    removed(
        "components/flags-removed-1-19",
        "1.19",
        {KUBELET: "bootstrap-checkpoint-path", API: "audit-dynamic-configuration"},
        "Drop them, and send audit events to a webhook by --audit-webhook-config-file.",
    ),
    removed(
        "components/flags-removed-1-21",
        "1.21",
        {PROXY: "cleanup-ipvs", KUBELET: "enable-cadvisor-json-endpoints"},
        "Drop them, and read /stats/summary in place of cAdvisor's JSON.",
    ),
    removed(
        "components/flags-removed-1-22",
        "1.22",
        {
            API: "ssh-user ssh-keyfile kubelet-https",
            MANAGER: "horizontal-pod-autoscaler-use-rest-clients",
            SCHEDULER: "algorithm-provider scheduler-name hard-pod-affinity-symmetric-weight",
            KUBELET: "chaos-chance redirect-container-streaming",
        },
        "Drop them. The scheduler's settings go in its configuration file.",
    ),
    removed(
        "components/flags-removed-1-23",
        "1.23",
        {
            KUBELET: "experimental-bootstrap-kubeconfig seccomp-profile-root",
            SCHEDULER: "policy-config-file policy-configmap policy-configmap-namespace use-legacy-policy-config",
        },
        "Use --bootstrap-kubeconfig, and keep profiles in seccomp under the kubelet's root directory. "
        "Write the scheduler's policy as profiles.",
    ),
    removed(
        "components/flags-removed-1-24",
        "1.24",
        {
            API: "insecure-port insecure-bind-address port address target-ram-mb deserialization-cache-size "
            "enable-swagger-ui experimental-encryption-provider-config experimental-logging-sanitization",
            MANAGER: "port address deployment-controller-sync-period experimental-logging-sanitization",
            SCHEDULER: "port address experimental-logging-sanitization",
            KUBELET: "non-masquerade-cidr experimental-check-node-capabilities-before-mount cni-bin-dir cni-cache-dir "
            "cni-conf-dir network-plugin-mtu image-pull-progress-deadline experimental-dockershim-root-directory "
            "dynamic-config-dir really-crash-for-testing experimental-logging-sanitization docker docker-only "
            "docker-root docker-env-metadata-whitelist docker-tls docker-tls-ca docker-tls-cert docker-tls-key",
        },
        "Drop them, even --port=0. The encryption flag lives on without its prefix.",
    ),
    removed(
        "components/flags-removed-1-25",
        "1.25",
        {
            API: "service-account-api-audiences",
            MANAGER: "experimental-cluster-signing-duration deleting-pods-qps deleting-pods-burst register-retry-count",
            KUBELET: "experimental-kernel-memcg-notification",
        },
        "Use --api-audiences. The experimental flags live on without their prefix. Drop the others.",
    ),
    removed(
        "components/log-file-flags-removed",
        "1.26",
        dict.fromkeys(COMPONENTS, KLOG),
        "Drop them, and redirect standard error or use kube-log-runner.",
        kep=2845,
        seconds=8,
    ),
    removed(
        "components/flags-removed-1-26",
        "1.26",
        {PROXY: "udp-timeout", API: "identity-lease-duration-seconds identity-lease-renew-interval-seconds"},
    ),
    removed(
        "components/flags-removed-1-27",
        "1.27",
        {
            KUBELET: "container-runtime master-service-namespace",
            API: "master-service-namespace",
            MANAGER: "pod-eviction-timeout enable-taint-manager",
        },
        "Drop them. A pod's tolerationSeconds take the place of --pod-eviction-timeout.",
    ),
    removed(
        "components/flags-removed-1-28",
        "1.28",
        {SCHEDULER: "lock-object-name lock-object-namespace"},
        "Use --leader-elect-resource-name and --leader-elect-resource-namespace.",
    ),
    removed(
        "cloud/azure-registry-flag-removed",
        "1.30",
        {KUBELET: "azure-container-registry-config"},
        "Use a credential provider plugin.",
    ),
    removed(
        "cloud/gce-source-range-flags-removed",
        "1.31",
        {
            API: "cloud-provider-gce-lb-src-cidrs cloud-provider-gce-l7lb-src-cidrs",
            MANAGER: "cloud-provider-gce-lb-src-cidrs",
        },
    ),
    removed(
        "cloud/apiserver-cloud-flags-removed",
        "1.33",
        {API: "cloud-provider cloud-config"},
        "Drop them, even --cloud-provider=external.",
    ),
    removed("cloud/kubelet-cloud-config-removed", "1.34", {KUBELET: "cloud-config"}, "Drop it."),
    removed(
        "components/controller-manager-flags-removed",
        "1.31",
        {
            MANAGER: "horizontal-pod-autoscaler-upscale-delay horizontal-pod-autoscaler-downscale-delay "
            "volume-host-cidr-denylist volume-host-allow-local-loopback"
        },
    ),
    removed(
        "components/kubelet-flags-removed-1-31",
        "1.31",
        {KUBELET: "keep-terminated-pod-volumes iptables-masquerade-bit iptables-drop-bit"},
    ),
    removed("components/proxy-port-range-removed", "1.31", {PROXY: "proxy-port-range"}, "Drop it."),
    removed(
        "components/register-schedulable-removed", "1.34", {KUBELET: "register-schedulable"}, "Use registerWithTaints."
    ),
    removed(
        "components/kubelet-pod-infra-flag-removed",
        "1.35",
        {KUBELET: "pod-infra-container-image"},
        "Drop it, also from kubeadm-flags.env. The runtime names the sandbox image.",
    ),
    removed("components/kubelet-cadvisor-flags-removed", "1.37", {KUBELET: CADVISOR}),
    removed(
        "components/service-syncs-flag-removed",
        "1.37",
        {MANAGER: "concurrent-service-syncs"},
        "Drop it. A cloud controller manager keeps it.",
    ),
    removed(
        "components/kubeadm-log-flags-removed",
        "1.31",
        {"kubeadm": "logtostderr log-file alsologtostderr log-dir stderrthreshold one-output"},
        "Redirect kubeadm's output instead.",
    ),
    removed("components/kubeadm-header-flags-removed", "1.34", {"kubeadm": "skip-headers add-dir-header"}),
    removed(
        "components/kubeadm-flags-removed",
        "1.32",
        {
            "kubeadm upgrade diff": "api-server-manifest controller-manager-manifest scheduler-manifest",
            "kubeadm upgrade apply": "feature-gates",
            "kubeadm upgrade plan": "feature-gates experimental-output",
        },
        "Use --output. Set kubeadm's gates in the ClusterConfiguration.",
    ),
    removed(
        "components/kubeadm-experimental-patches-removed",
        "1.23",
        {"kubeadm init": "experimental-patches"},
        "Set patches.directory in the configuration.",
        introduced="1.19",
    ),
    removed(
        "kubectl/run-generator-flags-removed",
        "1.21",
        {"kubectl run": "generator replicas schedule service-generator service-overrides"},
        "Use kubectl create.",
    ),
    removed(
        "kubectl/run-pod-flags-removed",
        "1.24",
        {"kubectl run": "serviceaccount requests limits hostport"},
        "Use --overrides, or a manifest.",
    ),
    removed("kubectl/version-short-removed", "1.28", {"kubectl version": "short"}, "Use -o json."),
    removed("kubectl/prune-whitelist-removed", "1.30", {"kubectl apply": "prune-whitelist"}, "Use --prune-allowlist."),
    removed(
        "kubectl/delete-local-data-removed",
        "1.31",
        {"kubectl drain": "delete-local-data"},
        "Use --delete-emptydir-data.",
    ),
]


@pytest.mark.parametrize("rules", ROWS)
def test_flags_removed(cluster, observed, rules):
    """An invented flag follows each, so the program never starts, and names the first flag that it doesn't know."""

    def command(rule, name):
        return [*rule.program.split(), f"--{name}=0"]

    def knows(rule, name):
        output = cluster.run(*command(rule, name), f"--{INVENTED}", env=NO_TOOLS)
        said = output.stdout + output.stderr
        if unknown := re.search(r"unknown flag: --([\w-]+)", said):
            assert unknown[1] in (name, INVENTED), output
            return unknown[1] == INVENTED
        assert re.search(rf'invalid argument "0" for "(-\w, )?--{name}"', said), output
        return True

    if knows(rules[0], rules[0].names[0]):
        return observed.absent(f"{rules[0].program} takes --{rules[0].names[0]}")
    for rule in rules:
        assert knows(rule, "v"), f"{rule.program} knows no flag at all"
        assert not [name for name in rule.names if knows(rule, name)], f"{rule.program} still takes some"
        observed.affected(*(command(rule, name) for name in rule.names), control=command(rule, "v"))
    return observed.present()
