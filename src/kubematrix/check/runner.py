"""Starts a server of each version, a few at a time, and gathers their verdicts."""

from functools import partial
from queue import SimpleQueue

from kubematrix.backends.base import Backend
from kubematrix.backends.pool import Pool, Started
from kubematrix.check.results import Checked
from kubematrix.check.survey import Survey
from kubematrix.client.reply import ApiError
from kubematrix.manifests import Manifest
from kubematrix.model.errors import ClusterError, KubematrixError
from kubematrix.model.spec import Setup, Spec

_DISABLED = "disable-admission-plugins"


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
        return Survey(ContextApi(chosen), version, own_server=False, namespace=namespace).run(manifests)
    except ApiError as error:
        raise ClusterError(f"the check on {version} broke off: {error}") from None


def check_on(
    backend: Backend,
    specs: list[Spec],
    manifests: list[Manifest],
    *,
    namespace: str,
    at_once: int,
) -> Checked:
    pool = Pool(backend)
    finished: SimpleQueue[tuple[Spec, Checked | BaseException]] = SimpleQueue()

    def survey(spec: Spec, started: Started) -> None:
        outcome: Checked | BaseException = Checked(versions=[spec.release], errors=[started.error or ""])
        try:
            if started.access:
                cluster = backend.attach(started.access)
                outcome = Survey(
                    cluster.api, spec.version, own_server=True, namespace=namespace, cancelled=backend.cancelled
                ).run(manifests)
                cluster.check_health()
        except (KubematrixError, AssertionError) as error:
            outcome = Checked(versions=[spec.release], errors=[f"the check on {spec.release} broke off: {error}"])
        except BaseException as error:
            outcome = error
        pool.stop(spec.key, logs=None, keep=False, done=partial(finished.put, (spec, outcome)))

    waiting, parts = specs[at_once:], {}
    try:
        for spec in specs[:at_once]:
            pool.start(spec, partial(survey, spec))
        pool.prefetch(list(waiting))
        for _ in specs:
            spec, outcome = finished.get()
            if isinstance(outcome, BaseException):
                raise outcome
            parts[spec.key] = outcome
            if waiting:
                pool.start(waiting[0], partial(survey, waiting.pop(0)))
    finally:
        pool.close()
    ordered = [parts[spec.key] for spec in specs]
    return Checked(
        versions=[spec.release for spec in specs],
        objects=sorted((entry for part in ordered for entry in part.objects), key=lambda entry: entry.index),
        errors=[error for part in ordered for error in part.errors],
        notes=[*dict.fromkeys(note for part in ordered for note in part.notes), *pool.problems],
    )
