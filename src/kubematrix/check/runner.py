"""Starts a server of each version, a few at a time, and gathers their verdicts."""

from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from functools import partial

from kubematrix import backends
from kubematrix.backends.base import Backend
from kubematrix.backends.pool import Lease, Pool
from kubematrix.backends.selection import select
from kubematrix.catalogue.breaking import bundled_breaking
from kubematrix.check.entries import Entries, Judged
from kubematrix.check.harms import Harms
from kubematrix.check.ignores import Ignores
from kubematrix.check.results import FAILING, Checked
from kubematrix.check.scan import Scan
from kubematrix.client.reply import ApiError
from kubematrix.manifests import Manifest
from kubematrix.model.errors import ClusterError, InputError, KubematrixError
from kubematrix.model.spec import Setup, Spec
from kubematrix.options.settings import own_options, resolve
from kubematrix.options.values import Options
from kubematrix.rendering.helm import NO_CHARTS, Charts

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

    def run(
        self,
        manifests: list[Manifest],
        namespace: str | None,
        pool: Pool,
        charts: Charts = NO_CHARTS,
        ignores: Ignores | None = None,
    ) -> Checked:
        if not (settings := self._settings):
            return check_existing(self._backend, manifests, namespace, charts, ignores)
        specs = [spec_for(column.version, settings.setup) for column in settings.columns]
        checked = _check_all(pool, self._backend, specs, manifests, namespace or "default", charts, ignores)
        checked.notes += [*(f"{gap.requested} was left out: {gap.reason}" for gap in settings.skipped), *settings.notes]
        return checked


def spec_for(release: str, users_setup: Setup) -> Spec:
    # No controller runs, so no service account gets the token that old versions want before they admit a pod.
    plugins = ",".join(filter(None, ["ServiceAccount", users_setup.flags.get("apiserver", {}).get(_DISABLED)]))
    setup = users_setup | Setup(flags={"apiserver": {_DISABLED: plugins}})
    return Spec(release=release, nodes=0, controllers=False, setup=setup)


def check_existing(
    backend: Backend,
    manifests: list[Manifest],
    namespace: str | None,
    charts: Charts = NO_CHARTS,
    ignores: Ignores | None = None,
) -> Checked:
    """The back end's own start is for tests: it wants the right to make namespaces, and sweeps up afterwards."""
    from kubematrix.backends.existing.connection import ContextApi
    from kubematrix.backends.existing.kubeconfig import read_context, users_files

    chosen, version = read_context(users_files(), backend.options.context), backend.own_version()
    assert version
    namespace = namespace or chosen.namespace or "default"
    render = partial(charts.render, namespace, [f"--kube-context={chosen.name}"]) if charts.paths else None
    try:
        judged = Scan(ContextApi(chosen), version, own_server=False, namespace=namespace).judge(manifests, render)
    except ApiError as error:
        raise ClusterError(f"the check on {version} was aborted: {error}") from None
    checked = Checked(versions=[str(version)])
    Entries(manifests, Harms(bundled_breaking(), {}), ignores).add(judged, checked)
    return checked


def check_on(
    backend: Backend, specs: list[Spec], manifests: list[Manifest], *, namespace: str, at_once: int
) -> Checked:
    """As in 0.1.0, with a pool of its own."""
    with Pool(limit=at_once) as pool:
        return _check_all(pool, backend, specs, manifests, namespace)


def judge_on(
    pool: Pool,
    backend: Backend,
    specs: list[Spec],
    given: list[Manifest] | Future[list[Manifest]],
    namespace: str,
    charts: Charts,
) -> Iterator[Judged]:
    """Starts at once, in the background, even before the manifests are there. A server that fails gives an error."""

    def scan(lease: Lease) -> Judged:
        try:
            manifests = given.result() if isinstance(given, Future) else given
        except CancelledError:
            return Judged(lease.cluster.access.spec.version)
        cluster, version = lease.cluster, lease.cluster.access.spec.version
        render = partial(charts.render, namespace, [f"--kubeconfig={cluster.access.kubeconfig}"])
        survey = Scan(
            cluster.api,
            version,
            own_server=True,
            namespace=namespace,
            cancelled=pool.cancelled,
            check_health=cluster.check_health,
        )
        try:
            judged = survey.judge(manifests, render if charts.paths else None)
            cluster.check_health()
        except (KubematrixError, AssertionError) as error:
            cause = error if pool.cancelled.is_set() else cluster.cause_of(error)
            raise ClusterError(f"the check on {version} was aborted: {cause}") from None
        verdicts = (fault.verdict for found in judged.findings.values() for fault in found)
        lease.failed = bool(judged.errors) or not FAILING.isdisjoint(verdicts)
        return judged

    def outcome(spec: Spec, future: Future[Judged]) -> Judged:
        try:
            return future.result()
        except KubematrixError as error:
            return Judged(spec.version, errors=[str(error)])

    return map(outcome, specs, pool.map(scan, [(backend, spec) for spec in specs]) if specs else [])


def _check_all(
    pool: Pool,
    backend: Backend,
    specs: list[Spec],
    manifests: list[Manifest],
    namespace: str,
    charts: Charts = NO_CHARTS,
    ignores: Ignores | None = None,
) -> Checked:
    outcomes = judge_on(pool, backend, specs, manifests, namespace, charts)
    harms = Harms(bundled_breaking(), specs[0].setup.gates)
    whole, entries = Checked(versions=[spec.release for spec in specs]), Entries(manifests, harms, ignores)
    for judged in outcomes:
        entries.add(judged, whole)
    whole.notes += pool.problems
    return whole
