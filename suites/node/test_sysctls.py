import pytest

from ..tables import row

DOCS = "https://kubernetes.io/docs/tasks/administer-cluster/sysctl-cluster/"
ENFORCE = "pod-security.kubernetes.io/enforce"


def safe(id, default, sysctls):
    must = f"A pod at the baseline level MUST be able to set {', '.join(sysctls)}."
    return row(id, must, default, sysctls, needs="node", docs=DOCS, seconds=4)


ROWS = [
    safe("node/sysctl-unprivileged-ports", "1.22", {"net.ipv4.ip_unprivileged_port_start": "79"}),
    safe("node/sysctl-reserved-ports", "1.27", {"net.ipv4.ip_local_reserved_ports": "40123-40127"}),
    safe(
        "node/keepalive-sysctls",
        "1.29",
        {
            "net.ipv4.tcp_keepalive_time": "617",
            "net.ipv4.tcp_keepalive_intvl": "31",
            "net.ipv4.tcp_keepalive_probes": "7",
            "net.ipv4.tcp_fin_timeout": "43",
        },
    ),
    safe(
        "node/tcp-buffer-sysctls",
        "1.32",
        {"net.ipv4.tcp_rmem": "4097 87381 4194305", "net.ipv4.tcp_wmem": "4099 16387 2097155"},
    ),
]


def pod_setting(namespace, name, sysctls):
    files = " ".join(f"/proc/sys/{name.replace('.', '/')}" for name in sysctls)
    listed = [{"name": name, "value": value} for name, value in sysctls.items()]
    return namespace.pod(name, f"cat {files}", securityContext={"sysctls": listed})


@pytest.mark.parametrize("sysctls", ROWS)
def test_safe_sysctls(cluster, observed, sysctls):
    """No default has these values. The control is a sysctl that is not safe, and stays forbidden."""
    namespace = cluster.new_namespace({ENFORCE: "baseline"})

    def refusal(name, settings):
        reply = namespace.try_create(pod_setting(namespace, name, settings))
        if reply.status == 403 and "forbidden sysctls" in reply.message:
            return "Pod Security forbids it"
        reply.require()
        if namespace.wait_ended(name)["status"].get("reason") == "SysctlForbidden":
            return "the kubelet rejects the pod with SysctlForbidden"
        return None

    if why := refusal("safe", sysctls):
        return observed.absent(why)
    assert [" ".join(line.split()) for line in namespace.output_of("safe").splitlines()] == list(sysctls.values())
    if cluster.disposable:  # elsewhere a kubelet may have been told to allow it
        assert refusal("control", {"net.ipv4.tcp_retries2": "11"}), "any sysctl is allowed"
    return observed.present()


@pytest.mark.behaviour(
    "node/sysctl-slash-names", default="1.25", wants_node=True, follows="control-plane", docs=DOCS, seconds=4
)
def test_sysctl_slash_names(cluster, observed):
    """A sysctl that is named with slashes MUST be set, as one with dots is.

    Pod Security's levels know only the names with dots. Kubelets took such names before the API server did.
    """
    namespace = cluster.new_namespace({ENFORCE: "privileged"})
    pod = pod_setting(namespace, "slashes", {"net/ipv4/ip_local_port_range": "20011 50021"})
    reply = namespace.try_create(pod, dry_run=True)
    if reply.refused("spec.securityContext.sysctls[0].name", "match regex"):
        return observed.absent("the name is invalid")
    reply.require()
    observed.present_so_far("node")
    namespace.create(pod)
    assert namespace.output_of("slashes").split() == ["20011", "50021"]
    return observed.present()
