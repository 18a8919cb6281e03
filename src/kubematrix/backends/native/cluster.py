"""A running native cluster."""

import json
import shutil
import tempfile
import threading
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from kubematrix.backends import registry
from kubematrix.backends.base import Access, RunningCluster
from kubematrix.backends.native.control import Sandbox
from kubematrix.backends.native.sandbox import cgroups
from kubematrix.binaries.releases import Releases, releases_for
from kubematrix.model.spec import Spec

if TYPE_CHECKING:
    from kubematrix.backends.native.startup import Startup


class NativeCluster(RunningCluster):
    def __init__(self, access: Access, claim: registry.Claim | None = None) -> None:
        super().__init__(access)
        self.sandbox = Sandbox(Path(access.folder))
        self._claim = claim

    def startup(self, spec: Spec | None = None, cancelled: threading.Event | None = None) -> "Startup":
        """The steps that start this cluster's components, or those of another spec in its place."""
        from kubematrix.backends.native.components import Components
        from kubematrix.backends.native.layout import Layout
        from kubematrix.backends.native.startup import Startup

        layout = msgspec.json.decode(self.access.details["layout"], type=Layout)
        components = Components(spec or self.access.spec, layout, self._releases())
        return Startup(self.sandbox, components, self.api, cancelled or threading.Event())

    def pids(self) -> dict[str, int]:
        """Each component's process id on this machine."""
        return self.sandbox.host_pids(int(self.access.details["guard"]))

    def check_health(self) -> None:
        self.sandbox.check_processes()
        super().check_health()

    def logs(self) -> dict[str, str]:
        names = sorted(path.stem for path in Path(self.access.folder, "logs").glob("*.log"))
        return {name: text for name in names if (text := self.sandbox.log(name))}

    def program(self, name: str) -> Path:
        return self._releases().program(self.access.spec.version, name)

    def load_image(self, archive: Path) -> None:
        # The nodes can't see every directory of the host's, but they can see the cluster's own.
        with tempfile.NamedTemporaryFile(dir=self.access.folder, suffix=".tar") as copy:
            shutil.copyfile(archive, copy.name)
            self.startup().load_image(Path(copy.name))

    def keep(self) -> None:
        assert self._claim
        self.sandbox.ask("detach")
        self._claim.keep()

    def stop(self) -> None:
        self.sandbox.end(int(self.access.details.get("guard", 0)))
        cgroups.remove([Path(folder) for folder in json.loads(self.access.details["cgroups"])])
        registry.forget(Path(self.access.folder))
        if self._claim:
            self._claim.release()

    def _releases(self) -> Releases:
        return releases_for(self.access.details.get("binaries"), self.access.details.get("mirror"))
