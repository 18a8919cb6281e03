"""One run's share of an existing cluster."""

from functools import cached_property
from pathlib import Path

from kubematrix.backends import registry
from kubematrix.backends.base import Access, RunningCluster
from kubematrix.backends.existing.connection import ContextApi, anonymous_endpoint
from kubematrix.backends.existing.kubeconfig import read_context
from kubematrix.backends.existing.sweep import Sweep
from kubematrix.client.endpoint import Endpoint
from kubematrix.client.reply import ApiError
from kubematrix.model.errors import ClusterError, KubematrixError

SWEEP_SECONDS = 120


class ExistingCluster(RunningCluster):
    def __init__(self, access: Access, claim: registry.Claim | None = None) -> None:
        super().__init__(access)
        self._claim = claim

    @cached_property
    def api(self) -> ContextApi:
        return ContextApi(read_context([Path(self.access.kubeconfig)]))

    def endpoint(self, *, anonymous: bool = False) -> Endpoint:
        return anonymous_endpoint(self.api.context) if anonymous else self.api.endpoint

    def keep(self) -> None:
        assert self._claim
        self._claim.keep()

    def stop(self, seconds: float = SWEEP_SECONDS) -> None:
        """While anything is left, so is the record, and `kubematrix clean` can try again."""
        try:
            if Path(self.access.kubeconfig).exists():
                self._sweep(seconds)
            registry.forget(Path(self.access.folder))
        finally:
            if self._claim:
                self._claim.release()

    def _sweep(self, seconds: float) -> None:
        access, context = self.access, self.access.details["context"]
        everywhere, controllers = "cluster-changes" not in access.lacks, "controllers" not in access.lacks
        try:
            left = Sweep(self.api.quiet, access.name, access.details["since"], everywhere, controllers).run(seconds)
        except (KubematrixError, ApiError) as error:
            raise ClusterError(
                f"objects may be left in the context {context}: {str(error).rstrip('.')}. "
                f"Run kubematrix clean once it answers, or remove {access.folder} if that cluster is gone."
            ) from None
        if left:
            raise ClusterError(f"left in the context {context}: {'; '.join(left)}. kubematrix clean tries again.")
