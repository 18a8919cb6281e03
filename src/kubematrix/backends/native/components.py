"""How each component is run. The settings follow kubeadm's wherever that costs no time."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from kubematrix.backends import storage
from kubematrix.backends.native.layout import CONTROL_PLANE_ADDRESS, POD_RANGE, SERVICE_RANGE, Layout, Node
from kubematrix.backends.native.runtime import Runtime
from kubematrix.binaries import tools
from kubematrix.binaries.releases import Releases
from kubematrix.model.spec import Spec

RUNTIME_SOCKET = "/run/containerd/containerd.sock"
Flags = dict[str, str | int]
_ONE_THREAD = {"GOMAXPROCS": "1"}
"""For the programs around Kubernetes, which have so little to do that waking threads costs more than it gains."""


@dataclass(frozen=True)
class Process:
    name: str
    command: list[str]
    env: dict[str, str]
    node: str | None = None


class Components:
    def __init__(self, spec: Spec, layout: Layout, releases: Releases) -> None:
        self.spec, self._layout, self._releases = spec, layout, releases
        self.runtime = Runtime(spec.node_version)

    def etcd(self) -> Process:
        client, peer = self._layout.etcd_urls
        tls = self._etcd_tls("cert-file", "key-file", "trusted-ca-file")
        if tls:
            tls["client-cert-auth"] = "true"
        flags: Flags = {
            "data-dir": "/var/lib/etcd" if self._layout.isolated else self._layout.path("etcd"),
            "listen-client-urls": client,
            "advertise-client-urls": client,
            "listen-peer-urls": peer,
            "initial-advertise-peer-urls": peer,
            "initial-cluster": f"default={peer}",
            **tls,
            **{f"peer-{name}": value for name, value in tls.items()},
            "unsafe-no-fsync": "true",
            "enable-grpc-gateway": "false",
            "heartbeat-interval": 50,
            "election-timeout": 250,
            "experimental-watch-progress-notify-interval": "5s",
        }
        return Process("etcd", _command(tools.etcd(), flags), self._env() | _ONE_THREAD)

    def apiserver(self) -> Process:
        layout, version = self._layout, self.spec.version
        flags: Flags = {
            "bind-address": "0.0.0.0" if layout.isolated else "127.0.0.1",
            "secure-port": layout.api_port,
            "advertise-address": CONTROL_PLANE_ADDRESS,
            "etcd-servers": layout.etcd_urls[0],
            **self._etcd_tls("etcd-certfile", "etcd-keyfile", "etcd-cafile"),
            "tls-cert-file": self._pki("apiserver.crt"),
            "tls-private-key-file": self._pki("apiserver.key"),
            "client-ca-file": self._pki("ca.crt"),
            "kubelet-client-certificate": self._pki("kubelet-client.crt"),
            "kubelet-client-key": self._pki("kubelet-client.key"),
            "kubelet-preferred-address-types": "InternalIP",
            "proxy-client-cert-file": self._pki("front-proxy.crt"),
            "proxy-client-key-file": self._pki("front-proxy.key"),
            "requestheader-client-ca-file": self._pki("front-proxy-ca.crt"),
            "requestheader-allowed-names": "front-proxy-client",
            "requestheader-extra-headers-prefix": "X-Remote-Extra-",
            "requestheader-group-headers": "X-Remote-Group",
            "requestheader-username-headers": "X-Remote-User",
            "service-account-issuer": "https://kubernetes.default.svc.cluster.local",
            "service-account-key-file": self._pki("service-accounts.key"),
            "service-account-signing-key-file": self._pki("service-accounts.key"),
            "service-cluster-ip-range": SERVICE_RANGE,
            "enable-admission-plugins": "NodeRestriction",
            "enable-bootstrap-token-auth": "true",
            "allow-privileged": "true",
        }
        if "authorization-config" not in self.spec.setup.flags.get("apiserver", {}):
            flags["authorization-mode"] = "Node,RBAC"
        if not version.at_least("1.20"):
            flags["insecure-port"] = 0
        return self._kubernetes("apiserver", flags)

    @property
    def allocates_ranges_apart(self) -> bool:
        """An old range allocator sleeps for 10 s as it starts, and holds up every controller after it."""
        own_flags = self.spec.setup.flags.get("controller-manager", {})
        return not self.spec.version.at_least("1.31") and "controllers" not in own_flags

    @property
    def kubelet_looks_for_docker(self) -> bool:
        """These kubelets spend their first 5 s on it, whatever their runtime, and need no API server meanwhile."""
        return self.spec.node_version.at_least("1.20") and not self.spec.node_version.at_least("1.24")

    def range_allocator(self) -> Process:
        """A second controller manager, with that controller alone."""
        whole = self.controller_manager()
        # With the service-account key it would run a second token controller.
        command = [word for word in whole.command if not word.startswith(("--controllers=", "--service-account-priv"))]
        return Process("range-allocator", [*command, "--controllers=nodeipam"], whole.env)

    def controller_manager(self) -> Process:
        flags: Flags = {
            "controllers": "*,bootstrapsigner,tokencleaner" + (",-nodeipam" if self.allocates_ranges_apart else ""),
            "use-service-account-credentials": "true",
            "service-account-private-key-file": self._pki("service-accounts.key"),
            "root-ca-file": self._pki("ca.crt"),
            "cluster-signing-cert-file": self._pki("ca.crt"),
            "cluster-signing-key-file": self._pki("ca.key"),
            "allocate-node-cidrs": "true",
            "cluster-cidr": POD_RANGE,
            "service-cluster-ip-range": SERVICE_RANGE,
            "enable-hostpath-provisioner": "true",
            "flex-volume-plugin-dir": self._layout.path("volume-plugins"),
        }
        return self._kubernetes("controller-manager", self._controller_flags("controller-manager") | flags)

    def scheduler(self) -> Process:
        return self._kubernetes("scheduler", self._controller_flags("scheduler"))

    def coredns(self) -> Process:
        corefile = f""".:53 {{
            bind {CONTROL_PLANE_ADDRESS}
            errors
            prometheus {CONTROL_PLANE_ADDRESS}:9153
            kubernetes cluster.local in-addr.arpa ip6.arpa {{
                kubeconfig "{self._pki("coredns.kubeconfig")}" coredns
                pods insecure
            }}
        }}"""
        command = [str(tools.coredns()), "-conf", self._layout.write("config/Corefile", corefile)]
        return Process("coredns", command, self._env() | _ONE_THREAD)

    def provisioner(self) -> Process:
        # A copy, as the control plane can't see every directory of the host's.
        script = Path(__file__).with_name("provisioner.py").read_text(encoding="utf-8")
        command = [os.path.realpath(sys.executable), "-I", "-S", self._layout.write("config/provisioner.py", script)]
        return Process(
            "provisioner", [*command, storage.PROVISIONER, self._layout.server, self._layout.folder], _library_path()
        )

    def containerd(self, node: Node) -> Process:
        network = {
            "cniVersion": "0.3.1",
            "name": "pods",
            "plugins": [
                {
                    "type": "ptp",
                    "ipam": {"type": "host-local", "subnet": node.pod_range, "routes": [{"dst": "0.0.0.0/0"}]},
                },
                {"type": "portmap", "capabilities": {"portMappings": True}},
            ],
        }
        cni_folder = Path(self._layout.write(f"cni-{node.name}/pods.conflist", network)).parent
        config = self.runtime.config(tools.cni_plugins(), cni_folder)
        flags: Flags = {"config": self._layout.write(f"config/containerd-{node.name}.toml", config)}
        command = _command(self.runtime.programs() / "containerd", flags)
        return Process(f"containerd-{node.name}", command, self._env(node) | _ONE_THREAD, node.name)

    def image_import(self, node: Node, archive: Path) -> Process:
        command = self.runtime.import_command(archive)
        return Process(f"import-{node.name}-task", command, self._env(node), node.name)

    def sysctl(self, node: Node, name: str, value: str) -> Process:
        command = [str(tools.busybox()), "sysctl", "-w", f"{name}={value}"]
        return Process(f"sysctl-{node.name}-task", command, {}, node.name)

    def kubelet(self, node: Node) -> Process:
        version = self.spec.node_version
        config = {
            "apiVersion": "kubelet.config.k8s.io/v1beta1",
            "kind": "KubeletConfiguration",
            "authentication": {"x509": {"clientCAFile": self._pki("ca.crt")}},
            "tlsCertFile": self._pki(f"{node.name}.crt"),
            "tlsPrivateKeyFile": self._pki(f"{node.name}.key"),
            "clusterDNS": [CONTROL_PLANE_ADDRESS],
            "clusterDomain": "cluster.local",
            "resolvConf": self._layout.write("config/resolv.conf", ""),
            "oomScoreAdj": 0,
            "failSwapOn": False,
            "evictionHard": {"nodefs.available": "0%", "nodefs.inodesFree": "0%", "imagefs.available": "0%"},
            "imageGCHighThresholdPercent": 100,
            "kubeAPIQPS": 200,
            "kubeAPIBurst": 400,
            "eventRecordQPS": 100,
            "eventBurst": 200,
            "featureGates": self.spec.setup.gates,
            **({"failCgroupV1": False} if version.at_least("1.35") else {}),
            **self.spec.setup.kubelet_config,
        }
        flags: Flags = {
            "config": self._layout.write(f"config/kubelet-{node.name}.json", config),
            "kubeconfig": self._pki(f"{node.name}.kubeconfig"),
            "container-runtime-endpoint": f"unix://{RUNTIME_SOCKET}",
            "node-ip": node.address,
            "volume-plugin-dir": "/var/lib/kubelet/volume-plugins",
        }
        if not version.at_least("1.24"):
            flags["container-runtime"] = "remote"
        return self._kubernetes("kubelet", flags, node)

    def proxy(self, node: Node) -> Process:
        config = {
            "apiVersion": "kubeproxy.config.k8s.io/v1alpha1",
            "kind": "KubeProxyConfiguration",
            "clientConnection": {"kubeconfig": self._pki("proxy.kubeconfig")},
            "mode": "iptables",
            "clusterCIDR": POD_RANGE,
            "oomScoreAdj": 0,
            # Anything else would have it write conntrack settings that the whole host shares.
            "conntrack": {"maxPerCore": 0, "tcpEstablishedTimeout": "0s", "tcpCloseWaitTimeout": "0s"},
            "featureGates": self.spec.setup.gates,
            **self.spec.setup.proxy_config,
        }
        # A file for each node: kube-proxy exits when its file is written again.
        path = self._layout.write(f"config/proxy-{node.name}.json", config)
        return self._kubernetes("proxy", {"config": path}, node)

    def _etcd_tls(self, *flags: str) -> Flags:
        files = [] if self._layout.isolated else ["etcd.crt", "etcd.key", "etcd-ca.crt"]
        return {flag: self._pki(file) for flag, file in zip(flags, files, strict=False)}

    def _controller_flags(self, component: str) -> Flags:
        flags: Flags = {
            "kubeconfig": self._pki(f"{component}.kubeconfig"),
            "leader-elect": "false",
            "secure-port": 0,
            "kube-api-qps": 500,
            "kube-api-burst": 1000,
        }
        if not self.spec.version.at_least("1.23"):
            flags["port"] = 0
        return flags

    def _kubernetes(self, component: str, flags: Flags, node: Node | None = None) -> Process:
        version = self.spec.node_version if node else self.spec.version
        program = self._releases.program(version, component if component == "kubelet" else f"kube-{component}")
        command = _command(program, flags | self.spec.flags_for(component, self._layout.path("files")))
        env = self._env(node) | self.spec.setup.env.get(component, {})
        return Process(f"{component}-{node.name}" if node else component, command, env, node.name if node else None)

    def _env(self, node: Node | None = None) -> dict[str, str]:
        # None of the user's variables, and so no proxy, reaches a component.
        folders = [tools.network_tools(), self.runtime.programs(), tools.runc().parent] if node else []
        path = ":".join([*map(str, folders), tools.SYSTEM_PATH])
        # Collecting garbage less often saves a seventh of the processor time, for some memory.
        return {"PATH": path, "HOME": self._layout.folder, "AWS_EC2_METADATA_DISABLED": "true", "GOGC": "200"}

    def _pki(self, name: str) -> str:
        return self._layout.path(f"pki/{name}")


def _library_path() -> dict[str, str]:
    """Some builds of Python start only with it."""
    return {name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"}


def _command(program: Path, flags: Flags) -> list[str]:
    return [str(program), *(f"--{name}={value}" for name, value in flags.items())]
