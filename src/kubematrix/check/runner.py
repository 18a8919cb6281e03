"""Starts a server of each version, a few at a time, and gathers their verdicts."""

from kubematrix import backends
from kubematrix.backends.base import Backend
from kubematrix.backends.pool import Lease, Pool
from kubematrix.backends.selection import select
from kubematrix.check.results import Checked
from kubematrix.check.scan import Scan
from kubematrix.client.reply import ApiError
from kubematrix.manifests import Manifest
from kubematrix.model.errors import ClusterError, InputError, KubematrixError
from kubematrix.model.spec import Setup, Spec
from kubematrix.options.settings import own_options, resolve
from kubematrix.options.values import Options

_DISABLED = "disable-admission-plugins"


class Check:
    def __init__(self, options: Options) -> None:
        """Bad options raise here, before any server starts."""
        self._settings = None
        if options.backend == "existing":
            if options.feature_gates or options.component_flag:
                raise InputError(
                    "an existing cluster's gates and flags can't be set. Use --k8s-backend native or kind."
                )
            self._backend = backends.named("existing", own_options(options))  # dry runs need none of a test's rights
            select(self._backend, list(options.version))
        elif options.context:
            raise InputError("--k8s-context names a cluster of yours. Add --k8s-backend existing.")
        else:
            self._settings, self._backend = resolve(options, with_nodes=False)

    def run(self, manifests: list[Manifest], namespace: str | None, pool: Pool) -> Checked:
        if not (settings := self._settings):
            return check_existing(self._backend, manifests, namespace)
        specs = [spec_for(column.version, settings.setup) for column in settings.columns]
        checked = _check_all(pool, self._backend, specs, manifests, namespace or "default")
        checked.notes += [*(f"{gap.requested} was left out: {gap.reason}" for gap in settings.skipped), *settings.notes]
        return checked


def spec_for(release: str, users_setup: Setup) -> Spec:
    # No controller runs, so no service account gets the token that old versions want before they admit a pod.
    plugins = ",".join(filter(None, ["ServiceAccount", users_setup.flags.get("apiserver", {}).get(_DISABLED)]))
    setup = users_setup | Setup(flags={"apiserver": {_DISABLED: plugins}})
    return Spec(release=release, nodes=0, controllers=False, setup=setup)


def check_existing(backend: Backend, manifests: list[Manifest], namespace: str | None) -> Checked:
    """The back end's own start is for tests: it wants the right to make namespaces, and sweeps up afterwards."""
    from kubematrix.backends.existing.connection import ContextApi
    from kubematrix.backends.existing.kubeconfig import read_context, users_files

    chosen, version = read_context(users_files(), backend.options.context), backend.own_version()
    assert version
    namespace = namespace or chosen.namespace or "default"
    try:
        return Scan(ContextApi(chosen), version, own_server=False, namespace=namespace).run(manifests)
    except ApiError as error:
        raise ClusterError(f"the check on {version} was aborted: {error}") from None


def check_on(
    backend: Backend, specs: list[Spec], manifests: list[Manifest], *, namespace: str, at_once: int
) -> Checked:
    """As in 0.1.0, with a pool of its own."""
    with Pool(limit=at_once) as pool:
        return _check_all(pool, backend, specs, manifests, namespace)


def _check_all(pool: Pool, backend: Backend, specs: list[Spec], manifests: list[Manifest], namespace: str) -> Checked:
    def scan(lease: Lease) -> Checked:
        cluster, version = lease.cluster, lease.cluster.access.spec.version
        try:
            part = Scan(cluster.api, version, own_server=True, namespace=namespace, cancelled=pool.cancelled).run(
                manifests
            )
            cluster.check_health()
        except (KubematrixError, AssertionError) as error:
            raise ClusterError(f"the check on {version} was aborted: {error}") from None
        lease.failed = bool(part.status)
        return part

    whole = Checked(versions=[spec.release for spec in specs])
    for future in pool.map(scan, [(backend, spec) for spec in specs]):
        try:
            part = future.result()
        except KubematrixError as error:
            part = Checked(errors=[str(error)])
        whole.objects += part.objects
        whole.errors += part.errors
        whole.notes += [note for note in part.notes if note not in whole.notes]
    whole.objects.sort(key=lambda entry: entry.index)
    whole.notes += pool.problems
    return whole
