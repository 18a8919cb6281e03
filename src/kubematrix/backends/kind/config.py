"""Turns a spec into kind's configuration, and the files that it mounts into the nodes."""

import json
from pathlib import Path

from kubematrix.client.reply import Object
from kubematrix.files import data_file
from kubematrix.model.errors import Unavailable
from kubematrix.model.gates import apis_for
from kubematrix.model.spec import Spec

MOUNT = "/kubematrix"
FILES = f"{MOUNT}/files"
_SECTIONS = {"apiserver": "apiServer", "controller-manager": "controllerManager", "scheduler": "scheduler"}
# With one control plane there is nobody to elect, and many tests at once need more than 20 requests a second.
_CONTROLLER_FLAGS = {"leader-elect": "false", "kube-api-qps": "500", "kube-api-burst": "1000"}
_KUBELET_CONFIG = {"kubeAPIQPS": 200, "kubeAPIBurst": 400, "eventRecordQPS": 100, "eventBurst": 200}
# Old kubelets ask a cloud's metadata service, which on a cloud host is the real one.
_NO_METADATA = "ExecStartPre=/bin/sh -c 'ip route replace unreachable 169.254.169.254'"
_DROP_INS = {"kubelet.conf": "kubelet", "sysctl.conf": "systemd-sysctl"}


def check(spec: Spec) -> None:
    """Raises Unavailable for a spec that kind can't make."""
    if spec.node_version != spec.version:
        raise Unavailable("kind can't run nodes of another release than the control plane. Use --k8s-backend native.")
    if set(spec.setup.env) & set(_SECTIONS) and not spec.version.at_least("1.23"):
        raise Unavailable("kind can't set a control plane's variables before 1.23. Use --k8s-backend native.")


def write(spec: Spec, image: str, folder: Path) -> Path:
    """Returns the path of kind's configuration."""
    (folder / "node/files").mkdir(parents=True)
    for name, content in mounted_files(spec).items():
        (folder / "node" / name).parent.mkdir(exist_ok=True)
        (folder / "node" / name).write_text(content, encoding="utf-8", newline="")
    (folder / "kind.json").write_text(_text(cluster(spec, image, folder / "node")), encoding="utf-8")
    return folder / "kind.json"


def cluster(spec: Spec, image: str, mounted: Path) -> Object:
    mounts = [{"hostPath": str(mounted), "containerPath": MOUNT}]
    for name, unit in _DROP_INS.items():
        inside = f"/etc/systemd/system/{unit}.service.d/90-kubematrix.conf"
        mounts.append({"hostPath": str(mounted / name), "containerPath": inside})
    roles = ["control-plane", *["worker"] * (spec.nodes - 1)]
    apis = apis_for(spec.setup.gates, spec.version) | spec.setup.runtime_config
    return {
        "apiVersion": "kind.x-k8s.io/v1alpha4",
        "kind": "Cluster",
        "networking": {"apiServerAddress": "127.0.0.1"},
        "featureGates": spec.setup.gates,
        "runtimeConfig": {api: str(on).lower() for api, on in apis.items()},
        "nodes": [{"role": role, "image": image, "extraMounts": mounts} for role in roles],
        "kubeadmConfigPatches": [_text(patch) for patch in _patches(spec)],
    }


def mounted_files(spec: Spec) -> dict[str, str]:
    variables = spec.setup.env.get("kubelet", {}).items()
    files = {
        **{name: data_file(f"kind-node/{name}").read_text(encoding="utf-8") for name in ("private-sysctls", "seal")},
        "kubelet.conf": f"[Service]\nExecStartPre=/bin/sh {MOUNT}/private-sysctls\n{_NO_METADATA}\n"
        + "".join(
            f"ExecStartPre=/bin/sh -c 'echo {value} > /proc/sys/{name.replace('.', '/')}'\n"
            for name, value in spec.setup.sysctls.items()
        )
        + "".join(f"Environment={_text(f'{name}={value}').replace('%', '%%')}\n" for name, value in variables),
        "sysctl.conf": "[Service]\nExecStart=\nExecStart=/lib/systemd/systemd-sysctl --prefix=/net\n",
    }
    for component in set(spec.setup.env) & set(_SECTIONS):
        container = {"name": f"kube-{component}", "env": _variables(spec, component)}
        files[f"patches/kube-{component}+strategic.json"] = _text({"spec": {"containers": [container]}})
    return files | {f"files/{name}": content for name, content in spec.setup.files.items()}


def proxy_operations(spec: Spec) -> list[Object]:
    """A JSON patch for kube-proxy's DaemonSet, which kubeadm's configuration doesn't reach."""
    pod, container = "/spec/template/spec", "/spec/template/spec/containers/0"
    additions: list[tuple[str, object]] = [
        *((f"{container}/command/-", f"--{name}={_literal(value)}") for name, value in _flags(spec, "proxy").items()),
        *((f"{container}/env/-", variable) for variable in _variables(spec, "proxy")),
    ]
    if additions:
        additions.append((f"{pod}/volumes/-", {"name": "kubematrix", "hostPath": {"path": FILES}}))
        additions.append((f"{container}/volumeMounts/-", {"name": "kubematrix", "mountPath": FILES}))
    return [{"op": "add", "path": path, "value": value} for path, value in additions]


def _patches(spec: Spec) -> list[Object]:
    # With no apiVersion, a patch fits whichever version of kubeadm's API kind chooses: from kind 0.32 and Kubernetes
    # 1.36, it turns these maps of arguments into v1beta4's lists.
    volumes = [{"name": "kubematrix", "hostPath": FILES, "mountPath": FILES}]
    control_plane: Object = {"kind": "ClusterConfiguration"}
    for component, section in _SECTIONS.items():
        flags = ({} if component == "apiserver" else _CONTROLLER_FLAGS) | _flags(spec, component)
        arguments = {name: _literal(value) for name, value in flags.items()}
        control_plane[section] = {"extraArgs": arguments, "extraVolumes": volumes}
    registration = {"kubeletExtraArgs": _flags(spec, "kubelet")}
    init: Object = {"kind": "InitConfiguration", "nodeRegistration": dict(registration)}
    if spec.nodes > 1:  # on its own, kind lets the control plane take pods only when there is no worker
        init["nodeRegistration"]["taints"] = []
    if set(spec.setup.env) & set(_SECTIONS):
        init["patches"] = {"directory": f"{MOUNT}/patches"}
    kubelet = _KUBELET_CONFIG | ({"failCgroupV1": False} if spec.version.at_least("1.35") else {})
    return [
        control_plane,
        init,
        {"kind": "JoinConfiguration", "nodeRegistration": registration},
        *_replacing("KubeletConfiguration", kubelet | spec.setup.kubelet_config),
        *_replacing("KubeProxyConfiguration", spec.setup.proxy_config),
    ]


def _replacing(kind: str, fields: Object) -> list[Object]:
    """Patches that replace top-level fields, where one alone would merge them with kind's."""
    return [{"kind": kind, **dict.fromkeys(fields)}, {"kind": kind, **fields}] if fields else []


def _flags(spec: Spec, component: str) -> dict[str, str]:
    """The test's own. kind writes those for gates and APIs itself."""
    flags = spec.flags_for(component, FILES)
    return {name: flags[name] for name in spec.setup.flags.get(component, {})}


def _variables(spec: Spec, component: str) -> list[Object]:
    return [{"name": name, "value": _literal(value)} for name, value in spec.setup.env.get(component, {}).items()]


def _literal(value: str) -> str:
    """In a pod, $(NAME) would be expanded."""
    return value.replace("$", "$$")


def _text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
