import pytest

TABLE = {"Accept": "application/json;as=Table;g=meta.k8s.io;v=v1"}


def columns(namespace, kind):
    return [
        one["name"] for one in namespace.api.get(namespace.path(kind), headers=TABLE).require()["columnDefinitions"]
    ]


@pytest.mark.behaviour(
    "api/service-account-secrets-column-removed",
    default="1.35",
    breaking=True,
    remedy="Use -o jsonpath in scripts that read `kubectl get serviceaccount` by position.",
)
def test_service_account_secrets_column_removed(namespace, observed):
    """A table of ServiceAccounts MUST have the columns Name and Age alone."""
    if (found := columns(namespace, "ServiceAccount")) == ["Name", "Secrets", "Age"]:
        return observed.absent("it counts their Secrets too")
    assert found == ["Name", "Age"]
    return observed.present()
