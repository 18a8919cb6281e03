"""Mutations by which a cluster runs another pod than it was sent, as a faulty webhook, kubelet or runtime would."""

from kubematrix.testing.mutations import Mutation, rewrites

SHARED = "core-pods"


def drops(*paths):
    """For `rewrites`: the patch that removes the fields at these JSON pointers."""
    return "[" + ", ".join(f'JSONPatch{{op: "remove", path: "{path}"}}' for path in paths) + "]"


def named(*names):
    return f"object.metadata.?name.orValue('') in {list(names)}"


def on_update(before):
    """What `rewrites` gave, for changed objects in place of new ones."""
    return {program: script.replace('["CREATE"]', '["UPDATE"]') for program, script in before.items()}


def alters(what, symptoms, when, patch):
    """`when` keeps it to the pods of its own behaviours, so that all of these can break one cluster."""
    return Mutation(what, symptoms, before=rewrites("pods", when, patch), shared=SHARED)
