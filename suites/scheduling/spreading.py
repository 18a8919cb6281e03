"""Hard spread constraints over zones that only the test's fake nodes are in."""

import pytest

from .placing import decision

ZONE = "kubematrix.test/zone"
COUNTED = {"app": "spread"}
TOO_SKEWED = "topology spread constraints"
EMPTY = r'\{("match(Labels|Expressions)":(\{\}|\[\]|null),?)*\}'
"""For `affects`: a label selector without a term, in any of its spellings."""
TOO_SMALL = {"cpu": "1"}
"""The resources of a node that counts as a domain, but can't take a `spreading` pod."""


def spreading(nodes, name, constraint=None, labels=COUNTED, **options):
    """A pod whose constraint allows a skew of 1."""
    base = {"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule"}
    constraints = [base | {"labelSelector": {"matchLabels": COUNTED}} | (constraint or {})]
    options = {"requests": {"cpu": "1100m"}, "topologySpreadConstraints": constraints} | options
    return nodes.pod(name, labels=labels, **options)


def spread(namespace, pod):
    """Creates the pod, and returns its node. One that stays pending for the skew gives None, and is deleted."""
    name = namespace.create(pod)["metadata"]["name"]
    if not (node := decision(namespace, name, TOO_SKEWED)):
        namespace.delete("Pod", name, grace_seconds=0)
    return node


def drops(namespace, pod, field):
    """Whether the API server drops this field of the pod's constraint."""
    return namespace.try_create(pod, dry_run=True).dropped(f"spec.topologySpreadConstraints[0].{field}")


def require_constraints(namespace, nodes):
    """For a change in how pods are counted, which has neither side on a cluster that counts none."""
    if drops(namespace, spreading(nodes, "any"), "maxSkew"):
        pytest.skip("needs topology spread constraints, which this cluster drops: see scheduling/topology-spread.")
