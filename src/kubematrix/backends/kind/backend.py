"""The kind back end."""

import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from kubematrix.backends import gate_check, inotify, kernel, registry
from kubematrix.backends.base import CONTROL_PLANE, Access, Backend, BackendOptions
from kubematrix.backends.kind import config, engine, published
from kubematrix.backends.kind.cluster import KindCluster
from kubematrix.backends.kind.engine import Engine, EngineError, Facts
from kubematrix.backends.kind.image import build
from kubematrix.backends.kind.program import kind_program
from kubematrix.backends.kind.published import Images, NodeImage
from kubematrix.backends.kind.workload import workload_archive
from kubematrix.binaries import images, progress
from kubematrix.binaries.releases import Releases
from kubematrix.files import is_root
from kubematrix.model.errors import ClusterError, InputError, Unavailable
from kubematrix.model.needs import FIRST_NEEDS, HOST_NEEDS
from kubematrix.model.spec import Spec
from kubematrix.model.versions import Version

KIND_FOR_BUILT_IMAGES = Version(0, 31, 0)
_NOT_OUR_KERNEL = "the nodes' kernel is not this machine's. Use a Linux host."
_NO_MACHINES = "that needs root, on the Linux host that runs kind's nodes. Run as root there."


class Ingredients(NamedTuple):
    kind: Path
    image: str
    workload: Path


class KindBackend(Backend):
    name = "kind"
    reads = ("node_image",)
    examines = FIRST_NEEDS | HOST_NEEDS | {"long-waits"}

    def __init__(self, options: BackendOptions) -> None:
        super().__init__(options)
        self.releases = Releases(options.mirror)
        self._prepared: dict[Version, Ingredients] = {}

    @property
    def engine(self) -> Engine:
        return self._found[0]

    def preflight(self) -> None:
        if self.options.binaries:
            raise Unavailable("it can't run --k8s-binaries. Use --k8s-backend native, or --k8s-node-image.")
        _ = self._found

    def own_version(self) -> Version | None:
        return self._version_in_image if self.options.node_image else None

    def minors(self) -> list[Version]:
        return sorted({release.line for release in (*self._published, *self._built)})

    def resolve(self, wanted: Version) -> Version:
        """An image that was built here comes first, then a published one, then one that can be built."""
        self._check_engine_runs(wanted)
        if own := self.own_version():
            if not wanted.covers(own):
                raise InputError(f"{self.options.node_image} holds Kubernetes {own}, not {wanted}.")
            return own
        for releases in (lambda: self._built, published.bundled, lambda: self._published):
            if found := [release for release in releases() if wanted.covers(release)]:
                return max(found)
        try:
            if reason := build.obstacle():
                raise Unavailable(reason)
            return self.releases.resolve(wanted)
        except Unavailable as error:
            cause = str(error).partition("\n")[0]
            choices = ", ".join(map(str, sorted({*self._published, *self._built})))
            raise Unavailable(
                f"kind publishes no image of {wanted}, and none can be built: {cause}\nThere are images of: {choices}"
            ) from None

    def check_gates(self, version: Version, gates: Mapping[str, bool]) -> None:
        try:
            apiserver = self.releases.program(version, "kube-apiserver")
        except Unavailable:
            return  # the cluster's own API server refuses a wrong gate too, only later
        command = [str(apiserver)]
        if sys.platform != "linux":
            run = ["run", "--rm", f"--volume={apiserver}:/apiserver:ro", "--entrypoint=/apiserver"]
            command = [self.engine.name, *run, self._node_image(version).name]
        gate_check.check_gates(command, version, gates)

    def lacks(self) -> dict[str, str]:
        if sys.platform == "linux":
            lacks = kernel.kernel_lacks()
        else:
            lacks = dict.fromkeys(("psi", "hugetlb", "ipvs", "multi-numa", "swap"), _NOT_OUR_KERNEL)
            lacks["binaries"] = "kubematrix fetches them for Linux only. Use a Linux host."
        lacks["selinux"] = "kind's nodes run without it. Use --k8s-backend native on a host that enables it."
        if self._found[1].cgroup_v2:
            lacks.pop("cgroup-v2", None)
            lacks["cgroup-v1"] = f"{self.engine.name} runs on cgroup v2. Use a host with cgroup v1."
        else:
            lacks.pop("cgroup-v1", None)
            lacks["cgroup-v2"] = f"{self.engine.name} runs on cgroup v1. Use a host with cgroup v2."
        if not (sys.platform == "linux" and is_root()):
            lacks["machines"] = _NO_MACHINES
        return self._unexamined() | lacks

    def lacks_on(self, node_version: Version) -> dict[str, str]:
        reason = "kind can't set them before 1.23. Use --k8s-backend native."
        return {} if node_version.at_least("1.23") else {"control-plane-env": reason}

    def prepare(self, spec: Spec) -> None:
        config.check(spec)
        self._check_engine_runs(spec.version)
        self.ingredients(spec.version)

    def ingredients(self, version: Version) -> Ingredients:
        """Fetches, pulls or builds all that a cluster of this release is made from."""
        if version not in self._prepared:
            image = self._node_image(version)
            self._prepared[version] = Ingredients(kind_program(image.kind), image.name, workload_archive(self.engine))
        return self._prepared[version]

    def start(self, spec: Spec) -> KindCluster:
        from kubematrix.backends.kind.startup import Startup

        self.prepare(spec)
        kind, image, workload = self.ingredients(spec.version)
        claim = registry.Claim(spec)
        cluster = KindCluster(self._access(spec, claim, image), claim)
        startup = Startup(cluster, self.cancelled)
        try:
            claim.record(cluster.access)
            startup.create(kind, image)
            cluster.check_version()
            gate_check.check_served(cluster.api, spec)
            startup.finish(workload)
            self._describe(cluster)
            cluster.remember_processes()
            claim.record(cluster.access)
        except BaseException as error:
            try:
                if isinstance(error, ClusterError | OSError):
                    logs = "" if self.cancelled.is_set() else startup.explain()
                    logs += inotify.advice(self.name, f"{error}{logs}")
                    raise ClusterError(f"Kubernetes {spec.release} failed to start: {error}{logs}") from None
                raise
            finally:
                with suppress(ClusterError):  # its record stays, so the next run tries again
                    cluster.stop()
        return cluster

    def attach(self, access: Access) -> KindCluster:
        return KindCluster(access)

    @cached_property
    def _found(self) -> tuple[Engine, Facts]:
        return engine.find()

    @cached_property
    def _built(self) -> list[Version]:
        return build.built(self.engine)

    @cached_property
    def _published(self) -> Images:
        return published.known()

    @cached_property
    def _version_in_image(self) -> Version:
        image = str(self.options.node_image)
        if image.startswith("-"):
            raise InputError(f"{image!r} is not an image's name. Check --k8s-node-image.")
        self._pull(image, "Check --k8s-node-image.")
        try:
            return Version.parse(
                self.engine.run("run", "--rm", "--network=none", "--entrypoint=cat", image, "/kind/version")
            )
        except (EngineError, InputError):
            raise InputError(f"{image} is not a kind node image: its /kind/version names no release.") from None

    def _check_engine_runs(self, version: Version) -> None:
        facts = self._found[1]
        if facts.rootless and not version.at_least("1.22"):
            raise Unavailable(f"kind can't run {version} on a rootless engine: that takes 1.22. Use a rootful one.")
        if facts.cgroup_v2 and not version.at_least("1.19"):
            raise Unavailable(
                f"the kubelet of {version} can't run on cgroup v2, which {self.engine.name} uses: that takes 1.19. "
                "Use a host with cgroup v1, or --k8s-backend native for the control plane alone."
            )

    def _node_image(self, version: Version) -> NodeImage:
        """The release's image, which the engine then holds."""
        known = published.bundled()
        local = self.options.node_image or version in self._built
        if version.line > max(known).line or not (local or version in known):
            known = self._published
        if version in known and not local:
            self._pull(known[version].name, f"With no registry, run: kubematrix build-image {version.line}")
            return known[version]
        name = self.options.node_image or build.build(self.engine, self.releases, version)
        return NodeImage(name, max(KIND_FOR_BUILT_IMAGES, published.kind_for(version, known)))

    def _pull(self, image: str, remedy: str) -> None:
        if not self.engine.has_image(image):
            try:
                with progress.fetching(image.partition("@")[0]):
                    self.engine.run("pull", "--quiet", image, seconds=1800, cancelled=self.cancelled)
            except EngineError as error:
                raise Unavailable(f"{image} is unavailable: {error}. {remedy}") from None

    def _access(self, spec: Spec, claim: registry.Claim, image: str) -> Access:
        return Access(
            name=claim.name,
            backend=self.name,
            spec=spec,
            folder=str(claim.folder),
            kubeconfig=str(claim.folder / "kubeconfig"),
            image=images.WORKLOAD_IMAGE,
            details={
                "engine": self.engine.name,
                "address": self.engine.address,
                "image": image,
                "mirror": self.options.mirror or "",
            },
        )

    def _describe(self, cluster: KindCluster) -> None:
        access = cluster.access
        nodes = cluster.api.quiet.get("/api/v1/nodes").require()["items"]
        access.lacks.update(kernel.runtime_lacks(nodes) | self.lacks_on(access.spec.version) | self.lacks())
        if "machines" not in access.lacks:
            pids = engine.host_pids(self.engine.nodes(access.name))
            if len(pids) == len(nodes):
                access.machines.update(pids | {CONTROL_PLANE: pids[f"{access.name}-control-plane"]})
            else:
                access.lacks["machines"] = _NO_MACHINES
