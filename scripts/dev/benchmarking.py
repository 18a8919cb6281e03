"""What the benchmark scripts share."""

import statistics
import subprocess
import time


def seconds_of(command, **options):
    began = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **options)
    return time.perf_counter() - began


def medians(rounds, *measures):
    """Takes the measures in turn, so that a change in the machine's load touches them all alike."""
    samples = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def show(what, ours, reference, limit=None, unit="s"):
    ratio = ours / reference
    verdict = f" (at most {limit:g}: {'holds' if ratio <= limit else 'MISSED'})" if limit else ""
    print(f"{what}: {ours:.3g} {unit} / {reference:.3g} {unit} = {ratio:.2f}{verdict}", flush=True)


def application(name):
    """Five objects, as a small chart renders them."""
    labels = {"app.kubernetes.io/name": name}
    container = {
        "name": "main",
        "image": "registry.example.com/shop:1.2.3",
        "ports": [{"name": "http", "containerPort": 8080}],
        "env": [{"name": "MODE", "value": "production"}],
        "envFrom": [{"configMapRef": {"name": name}}, {"secretRef": {"name": name}}],
        "resources": {"requests": {"cpu": "0.5", "memory": "1024Mi"}, "limits": {"cpu": "1000m"}},
        "readinessProbe": {"httpGet": {"path": "/ready", "port": "http"}},
    }
    pod = {"serviceAccountName": name, "hostNetwork": False, "containers": [container]}
    deployment = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
    for api_version, kind, content in [
        ("apps/v1", "Deployment", {"spec": deployment}),
        ("v1", "Service", {"spec": {"selector": labels, "ports": [{"port": 80, "targetPort": "http"}]}}),
        ("v1", "ConfigMap", {"data": {"LEVEL": "info"}}),
        ("v1", "Secret", {"stringData": {"KEY": name}}),
        ("v1", "ServiceAccount", {}),
    ]:
        yield {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "labels": dict(labels)}, **content}
