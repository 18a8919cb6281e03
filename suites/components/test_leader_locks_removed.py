import json
import re
from itertools import product

import pytest

from kubematrix.parts.own_components import Exited
from kubematrix.parts.own_programs import Programs
from kubematrix.testing import Flags, ObjectsWith, dig

from ..scheduling.configurations import KIND, VERSIONS, first_that_loads
from ..tables import row
from .controllers import MANAGER, NO_CLUSTER, SCHEDULER, command, no_plain_port

FLAG, RECORD = "leader-elect-resource-lock", "control-plane.alpha.kubernetes.io/leader"
REFUSAL = re.compile(r'lock is removed|must be \\?"leases')


def removed(id, default, locks, remedy):
    return row(
        id,
        f"The controller manager and the scheduler MUST refuse the leader locks {' and '.join(locks)}.",
        default,
        locks,
        affects=[
            *(Flags(program, (FLAG,), "|".join(locks)) for program in (MANAGER, SCHEDULER)),
            ObjectsWith("leaderElection.resourceLock", "|".join(locks), kind=KIND),
        ],
        harm="stops",
        remedy=remedy,
        needs="binaries",
        docs="https://kubernetes.io/docs/concepts/architecture/leases/#leader-election",
        seconds=5,
    )


ROWS = [
    removed(
        "components/single-leader-locks-removed",
        "1.24",
        ("endpoints", "configmaps"),
        "Go through endpointsleases or configmapsleases for one release, and then to leases.",
    ),
    removed("components/leader-lock-leases-only", "1.27", ("endpointsleases", "configmapsleases"), "Use leases."),
]


@pytest.mark.parametrize("locks", ROWS)
def test_leader_locks_removed(cluster, namespace, observed, tmp_path, locks):
    """A controller manager with no controller takes a lock in the test's namespace."""
    quiet = {"secure-port": "0"} | no_plain_port(cluster)

    def lead(lock, is_held):
        flags = {FLAG: lock, "leader-elect-resource-name": lock, "leader-elect-resource-namespace": namespace.name}
        with Programs(cluster) as programs:
            programs.start_release(MANAGER, quiet | flags | {"kubeconfig": cluster.kubeconfig, "controllers": "-job"})
            programs.wait(f"the lock {lock} to be taken", is_held)

    def is_recorded():
        return RECORD in dig(namespace.find("Endpoints", locks[0]), "metadata.annotations", {})

    try:
        lead(locks[0], is_recorded)
    except Exited as ended:
        assert REFUSAL.search(ended.log), ended.log
    else:
        return observed.absent("it leads by an annotation on an Endpoints object")

    def assert_refused(program, flags):
        with Programs(cluster) as programs, pytest.raises(Exited) as refused:
            programs.start_release(program, NO_CLUSTER | quiet | flags)
            programs.wait(f"{program} to end", lambda: False)
        assert REFUSAL.search(refused.value.log), refused.value.log

    plain, file = first_that_loads(cluster, tmp_path, VERSIONS), tmp_path / "locked.json"
    subject, control = (plain | {"leaderElection": {"resourceLock": lock}} for lock in (locks[0], "leases"))
    file.write_text(json.dumps(subject))
    assert_refused(SCHEDULER, {"config": file})
    observed.affected(subject, control=control)
    for program, lock in product((MANAGER, SCHEDULER), locks):
        assert_refused(program, {FLAG: lock})
        observed.affected(command(program, {FLAG: lock}), control=command(program, {FLAG: "leases"}))
    lead("leases", lambda: dig(namespace.find("Lease", "leases"), "spec.holderIdentity"))
    return observed.present()
