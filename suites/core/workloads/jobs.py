"""Jobs whose pods' script decides how they end."""

from kubematrix.testing import condition, dig, has_condition

from ...workloads.jobs import INDEX, has_ended
from .pods import template
from .states import Watch

RUNS_ON = "trap 'exit 1' TERM; sleep 86400 & wait"
"""It fails when it is stopped, so that it never counts as a success."""


def job(namespace, name, script, pods=None, **spec):
    """`pods` are options for its pods."""
    made = template(namespace, name, script=script, **{"restartPolicy": "Never", **(pods or {})})
    return {"kind": "Job", "metadata": {"name": name}, "spec": {"template": made, **spec}}


def indexed(namespace, name, scripts, **spec):
    """Each index runs its own script."""
    cases = " ".join(f"{index}) {script};;" for index, script in enumerate(scripts))
    spec = {"completionMode": "Indexed", "completions": len(scripts), "parallelism": len(scripts), **spec}
    return job(namespace, name, f"case $JOB_COMPLETION_INDEX in {cases} *) exit 99;; esac", **spec)


def drops(namespace, manifest, field):
    trial = namespace.try_create(manifest, dry_run=True)
    trial.require()
    return trial.dropped(f"spec.{field}")


def wait_end(namespace, name, end, reason=None):
    """The Job's status, once it has ended in this way."""

    def summary(found):
        return {"name": found["metadata"]["name"], "status": dig(found, "status", {})}

    def ended(jobs):
        return [one for one in jobs if one["name"] == name and has_ended(one)]

    with Watch(namespace, "Job", summary) as jobs:
        (found,) = ended(jobs.wait(f"the Job {name} to end as {end}", ended, seconds=90))
    is_right = has_condition(found, end) and reason in (None, condition(found, end).get("reason"))
    assert is_right, f"the Job {name} must end as {end} ({reason or 'for any reason'}), but has {found['status']}"
    return found["status"]


def index_of(pod):
    return dig(pod, "metadata.annotations", {}).get(INDEX)


def indexes_tried(namespace, name):
    """An index for each of the Job's pods."""
    return sorted(int(index_of(pod)) for pod in namespace.list("Pod", labels={"app": name}))


def indexes(status, field):
    """The numbers in a text such as "0,2-4"."""
    ranges = (part.split("-") for part in status.get(field, "").split(",") if part)
    return [index for ends in ranges for index in range(int(ends[0]), int(ends[-1]) + 1)]
