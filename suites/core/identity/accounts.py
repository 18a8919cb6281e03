"""What the rows on service accounts share."""

from kubematrix.testing import NotRun, dig

from ...auth.accounts import request_token

DOCS = "https://kubernetes.io/docs/tasks/configure-pod-container/configure-service-account/"


def issue_token(cluster, namespace, account, **spec):
    reply = request_token(namespace, account=account, **spec)
    if reply.status == 404 and not cluster.version.at_least("1.20"):
        raise NotRun("needs an API server that issues tokens: before 1.20, give it --service-account-issuer and a key.")
    assert reply.ok, f"the account {account} should be given a token, but: {reply}"
    return reply.body["status"]["token"]


def review(cluster, token, *audiences):
    """The status of a TokenReview."""
    return cluster.create({"kind": "TokenReview", "spec": {"token": token, "audiences": audiences}}).get("status", {})


def assert_belongs_to(status, account, what):
    metadata = account["metadata"]
    wanted = f"system:serviceaccount:{metadata['namespace']}:{metadata['name']}", metadata["uid"]
    assert status.get("authenticated") and (dig(status, "user.username"), dig(status, "user.uid")) == wanted, (
        f"{what} should pass a TokenReview as {wanted}, but got {status}"
    )
    groups = {"system:serviceaccounts", f"system:serviceaccounts:{metadata['namespace']}"}
    assert groups <= set(dig(status, "user.groups", [])), f"{what} should be in {groups}, but got {status}"


def wait_usable(namespace, account):
    """Admission learns of an account from a cache, and before 1.24 also waits for the account's Secret."""
    pod = namespace.pod("dry", serviceAccountName=account, automountServiceAccountToken=True)
    namespace.until(
        f"the account {account} to be usable",
        lambda: namespace.try_create(pod, dry_run=True),
        lambda reply: reply.ok,
        seconds=45,
        judged=False,
    )


def read_secretly(namespace, pod, *files):
    """The files' contents, which stay out of the evidence."""
    with namespace.api.unrecorded():
        output = namespace.exec(
            pod, ["sh", "-c", 'for file; do cat "$file" && printf "\\0" || exit; done', "-", *files]
        )
    assert output.ok, f"the pod {pod} should be able to read {', '.join(files)}, but: {output.stderr}"
    return output.stdout.split("\0")[:-1]
