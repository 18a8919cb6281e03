import pytest

from .accounts import new_account, token_of, with_token
from .roles import allow, as_user, rule


@pytest.mark.behaviour(
    "auth/constrained-impersonation",
    gate="ConstrainedImpersonation",
    alpha="1.35",
    default="1.36",
    needs="cluster-changes",
    docs="https://kep.k8s.io/5284",
)
def test_constrained_impersonation(cluster, namespace, observed):
    """Whoever may impersonate a user only for listing MUST be able to list as that user, and to do nothing else."""
    user, other = f"{namespace.name}-user", f"{namespace.name}-other"
    for name in (user, other):
        allow(cluster, name, rule("", "configmaps", "list", "create"), within=namespace)
    full, narrow = new_account(namespace, "full"), new_account(namespace, "narrow")
    allow(cluster, full, rule("", "users", "impersonate", resourceNames=[user]))
    allow(cluster, narrow, rule("authentication.k8s.io", "users", "impersonate:user-info", resourceNames=[user]))
    allow(cluster, narrow, rule("", "configmaps", "impersonate-on:user-info:list"), within=namespace)

    def list_and_create(account, target):
        token, path = token_of(namespace, account), namespace.path("ConfigMap")
        requests = [("GET", None), ("POST", {"metadata": {"generateName": "a-"}})]
        return [with_token(cluster, token, method, path, body, as_user(target)).status for method, body in requests]

    assert list_and_create("full", user) == [200, 201]
    assert list_and_create("narrow", other) == [403, 403]
    if (statuses := list_and_create("narrow", user)) == [403, 403]:
        return observed.absent("only the verb impersonate counts")
    assert statuses == [200, 403]
    return observed.present()
