import base64
import itertools

import pytest

from kubematrix.testing import dig

from ...samples import thing
from .accounts import DOCS, assert_belongs_to, read_secretly, review, wait_usable
from .authorities import ROOT_CA, assert_is_the_clusters

FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount"
FIELD = "automountServiceAccountToken"
ACCOUNTS = {None: "silent", True: "willing", False: "unwilling"}
"""By their value of the field."""


def published_authority(namespace, account):
    if published := namespace.find("ConfigMap", ROOT_CA):
        return published["data"]["ca.crt"]
    secret = namespace.get("ServiceAccount", account)["secrets"][0]["name"]  # before 1.20
    return base64.b64decode(namespace.get("Secret", secret)["data"]["ca.crt"]).decode()


@pytest.mark.behaviour(
    "core/token-mount",
    needs=["controllers", "node"],
    uses=("service-accounts", "built-in-admission", "volumes", "kubelet-api", "scheduler"),
    docs=DOCS,
    seconds=6,
)
def test_token_mount(cluster, namespace, observed):
    """A pod MUST find its account's token, the cluster's CA and its namespace at the standard path, unless it opts out.

    Of the nine pairs of automountServiceAccountToken on a pod and its account, the pod's value decides wherever it is
    set, and else the account's. In a pod that opts out, the path is missing.
    """
    accounts = {
        name: namespace.create(thing("ServiceAccount", **{FIELD: value})(namespace, name))
        for value, name in ACCOUNTS.items()
    }
    for name in accounts:
        wait_usable(namespace, name)

    def pod(name, of_account, of_pod, script=None):
        return namespace.pod(name, script, serviceAccountName=ACCOUNTS[of_account], **{FIELD: of_pod})

    for of_account, of_pod in itertools.product(ACCOUNTS, repeat=2):
        admitted = namespace.try_create(pod("dry", of_account, of_pod), dry_run=True).require()
        mounts = [mount["mountPath"] for mount in dig(admitted, "spec.containers[0].volumeMounts", [])]
        wanted = of_account is not False if of_pod is None else of_pod
        assert (FOLDER in mounts) == wanted, (
            f"with {FIELD} {of_account} on the account and {of_pod} on the pod, the token should "
            f"{'be' if wanted else 'not be'} mounted, but the pod mounts {mounts}"
        )

    namespace.create(pod("plain", None, None))
    namespace.create(pod("opted-out", True, False, f"if [ -e {FOLDER} ]; then echo found; else echo missing; fi"))
    namespace.wait_ready("plain", judged=True)
    files = (f"{FOLDER}/{name}" for name in ("token", "ca.crt", "namespace"))
    token, authority, own_namespace = read_secretly(namespace, "plain", *files)
    assert own_namespace == namespace.name, f"the namespace file should say {namespace.name}, not {own_namespace!r}"
    assert_belongs_to(review(cluster, token), accounts["silent"], "the mounted token")
    assert_is_the_clusters(cluster, authority, "the mounted ca.crt")
    assert authority == published_authority(namespace, "silent"), "the mounted ca.crt is not the published one"
    assert namespace.output_of("opted-out") == "missing\n", f"a pod that opts out should lack {FOLDER}, but has it"
    return observed.present()
