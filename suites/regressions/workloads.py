"""Workloads whose pods never run, so that a test means the same with and without nodes."""


def parked_pod(namespace, name, **options):
    return namespace.pod(name, schedulerName="kubematrix-nobody", **options)


def template(namespace, name, **options):
    # Server-side apply refuses a field that the release lacks, as the oldest do seccompProfile.
    pod = parked_pod(namespace, name, restartPolicy="Always", securityContext={"seccompProfile": None}, **options)
    return {"metadata": {"labels": {"app": name}}, "spec": pod["spec"]}


def job(namespace, name, **spec):
    return namespace.render("job.yaml", name=name, pod=parked_pod(namespace, name), spec=spec)


def deployment(namespace, name, **options):
    """It has no replicas. `options` go to its pod."""
    spec = {"replicas": 0, "selector": {"matchLabels": {"app": name}}, "template": template(namespace, name, **options)}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec}
