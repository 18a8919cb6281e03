"""Broken clusters on which this folder's tests must fail, for scripts/dev/broken-cluster."""

import shlex

from kubematrix.testing.mutations import Mutation, rewrites, sets

REWRITTEN, MISBUILT = "core-api", "core-api-misbuilt"
VERBS = [
    *("cluster-verbs", "cluster-verbs-ingress-class", "config-verbs", "device-verbs", "event-verbs"),
    *("flow-control-verbs", "network-verbs", "network-verbs-endpoints", "network-verbs-service-collection"),
    *("service-range-verbs", "storage-verbs", "storage-verbs-attributes-class", "storage-verbs-capacity"),
    "workload-verbs",
]
SCHEMA = "/spec/versions/0/schema/openAPIV3Schema"


def misspells(word, *, unless_after=""):
    """For `before`: the API server is a copy in which this word ends in another letter, so it doesn't know the word.

    No setting breaks the API's own machinery, but a faulty build can, or a proxy that drops a parameter.
    """
    guard = f"[^{unless_after}]" if unless_after else ""
    edit = shlex.quote(f"s/\\({guard}{word[:-1]}\\){word[-1]}/\\1_/g")
    return {
        "kube-apiserver": f"""case "$*" in *--etcd-servers=*) (
            PATH=/usr/bin:/bin; mkdir -p "$HOME/misbuilt"; cd "$HOME/misbuilt"
            LC_ALL=C sed {edit} "$real" >next && chmod +x next && mv next kube-apiserver
        ) && real=$HOME/misbuilt/kube-apiserver || exit; esac"""
    }


def removes(path):
    return f'[JSONPatch{{op: "remove", path: "{path}"}}]'


def rewrites_definitions(group, patch):
    """Those whose group begins with this name."""
    return rewrites(
        "customresourcedefinitions.apiextensions.k8s.io", f"object.spec.group.startsWith('{group}.')", patch
    )


MUTATIONS = [
    Mutation(
        "the garbage collector is off",
        {"core/gc-cascade-or-orphan": "deployment-orphan to be gone", "core/gc-foreground": "plain to be gone"},
        flags=("controller-manager:controllers=*,-garbagecollector",),
        spares=("core/namespace-deletion",),
    ),
    Mutation(
        "namespaces stay in Terminating",
        {
            "core/namespace-deletion": "to lose its pod and Service",
            "api/ordered-namespace-deletion": "Pod held to be deleted",
            "core/cluster-verbs": "the list of each Namespace to be",
        },
        flags=("controller-manager:controllers=*,-namespace",),
        spares=("core/gc-cascade-or-orphan",),
    ),
    Mutation(
        "the aggregation layer was never set up",
        {"core/api-aggregation": "the front proxy's certificate .* came with None"},
        before={"kube-apiserver": 'set -- "$@" --proxy-client-cert-file= --proxy-client-key-file='},
        spares=("core/crd-lifecycle",),
    ),
    Mutation(
        "the API server ignores label selectors",
        {f"core/{name}": "a new label should select no|by label should hold" for name in VERBS}
        | {"core/watch-events": "a watch for team=a should see"},
        before=misspells("labelSelector"),
        shared=MISBUILT,
    ),
    Mutation(
        "the API server ignores a watch's resourceVersion",
        {"core/watch-resume": "a watch from after write 0 should deliver"},
        before=misspells("resourceVersion", unless_after='"='),  # those are the objects' field
        shared=MISBUILT,
    ),
    Mutation(
        "the API server ignores fieldValidation",
        {"core/field-validation": "Strict should refuse the unknown field"},
        before=misspells("fieldValidation"),
        shared=MISBUILT,
    ),
    Mutation(
        "a page doesn't count what remains",
        {"core/list-paging": "page 1 should count 8 remaining"},
        before=misspells("remainingItemCount"),
        shared=MISBUILT,
    ),
    Mutation(
        "a Table has no columns",
        {"core/table-output": "with the columns Name and Data"},
        before=misspells("columnDefinitions"),
        shared=MISBUILT,
    ),
    Mutation(
        "the API server doesn't know the aggregated form of discovery",
        dict.fromkeys(("core/aggregated-discovery", "api/discovery-v2"), "expected present"),
        before=misspells("APIGroupDiscoveryList"),
        shared=MISBUILT,
    ),
    Mutation(
        "etcd is never compacted",
        {"core/list-expired-continue": "the token to expire"},
        flags=("apiserver:etcd-compaction-interval=0",),
        shared=REWRITTEN,
    ),
    Mutation(
        "a built-in group is not served",
        {"core/discovery": r"lacks \['autoscaling'\]"},
        flags=("apiserver:runtime-config=autoscaling/v1=false,autoscaling/v2=false",),
        shared=REWRITTEN,
    ),
    Mutation(
        "the StatefulSet controller is off",
        {"core/scale-subresource": "the StatefulSet's /scale to show"},
        flags=("controller-manager:controllers=*,-statefulset",),
        shared=REWRITTEN,
    ),
    Mutation(
        "a ConfigMap loses its binary data",
        {"core/config-verbs": "binaryData.b is None"},
        before=rewrites("configmaps", "has(object.binaryData)", removes("/binaryData")),
        shared=REWRITTEN,
    ),
    Mutation(
        "a CRD loses a field of its schema",
        {"core/crd-lifecycle": "but saw .ADDED a None"},
        before=rewrites_definitions("lifecycle", removes(f"{SCHEMA}/properties/colour")),
        shared=REWRITTEN,
    ),
    Mutation(
        "a CRD is given a default that it did not ask for",
        {"core/crd-defaulting": "the field should stay unset"},
        before=rewrites_definitions("defaults", sets(f"{SCHEMA}/properties/colour/default", "'mauve'")),
        shared=REWRITTEN,
    ),
    Mutation(
        "a CRD is made to preserve unknown fields",
        {"core/crd-field-validation": 'Strict should refuse the unknown field "spec.surplus"'},
        before=rewrites_definitions(
            "strict", sets(f"{SCHEMA}/properties/spec/x-kubernetes-preserve-unknown-fields", "true")
        ),
        shared=REWRITTEN,
    ),
    Mutation(
        "a CRD's schema is published without its fields",
        {"core/crd-openapi": "to hold each version's schema"},
        before=rewrites_definitions("published", sets(f"{SCHEMA}/x-kubernetes-preserve-unknown-fields", "true")),
        shared=REWRITTEN,
    ),
    Mutation(
        "a CRD's conversion webhook is never called",
        {"core/crd-conversion": "an object stored in v1 should be read in v2"},
        before=rewrites_definitions("converted", removes("/spec/conversion")),
        shared=REWRITTEN,
    ),
    Mutation(
        "only a CRD's first version keeps its selectable fields",
        {"core/crd-field-selectors": "a watch of .*/v2/samples should be taken, but got 400"},
        before=rewrites_definitions("selected", removes("/spec/versions/1/selectableFields")),
        shared=REWRITTEN,
    ),
]
