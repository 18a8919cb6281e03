import pytest

from kubematrix.parts.image_registry import image_registry
from kubematrix.testing import Field, ObjectsWith, dig

from . import credential_provider as provider
from .own import OWN_NODE, grant, refusal

AUDIENCE = "registry.kubematrix.test"


@pytest.fixture
def registry(cluster, node):
    with image_registry(cluster, private=True, node=node.name) as private:
        yield private


@pytest.mark.behaviour(
    "node/credential-provider",
    gate="KubeletCredentialProviders",
    alpha="1.20",
    default="1.24",
    stable="1.26",
    **OWN_NODE,
    docs=[provider.DOCS, "https://kep.k8s.io/2133"],
    seconds=10,
)
def test_credential_provider(cluster, node, registry, namespace, observed):
    """The kubelet MUST pull a matching image with its credential provider's password, and not ask it about others."""
    flags = provider.install(node, registry, provider.configuration(node, registry))
    if why := refusal(node, provider.UNKNOWN_FLAG, flags=flags):
        return observed.absent(why)
    with image_registry(cluster, private=True, node=node.name) as other:
        assert not provider.can_pull(node, namespace, other, "control")
    pulled = provider.can_pull(node, namespace, registry, "subject")
    asked = {request["image"].removesuffix(":1") for request in provider.requests_to_plugin(node)}
    if registry.asked.is_set() and not asked and not pulled:
        return observed.absent("the flags are ignored, and the pull is anonymous")
    assert pulled and asked == {registry.image.removesuffix(":1")}
    return observed.present()


@pytest.mark.behaviour(
    "node/credential-provider-config-strict",
    default="1.32",
    **OWN_NODE,
    breaking=True,
    remedy="Remove unknown and repeated keys from the file of --image-credential-provider-config first.",
    docs=provider.DOCS,
    seconds=8,
)
def test_credential_provider_config_strict(node, registry, observed):
    """The kubelet MUST refuse to start if its credential providers' file has an unknown key."""
    flags = provider.install(node, registry, provider.configuration(node, registry, invented=True))
    why = refusal(node, rf"{provider.UNKNOWN_FLAG}|unknown field \S*invented", flags=flags)
    if not why or "invented" not in why:
        return observed.absent(why or "the node becomes ready")
    node.start(flags=provider.install(node, registry, provider.configuration(node, registry)))
    return observed.present()


@pytest.mark.behaviour(
    "node/credential-provider-token",
    gate="KubeletServiceAccountTokenForCredentialProviders",
    default="1.34",
    **OWN_NODE,
    breaking=True,
    affects=ObjectsWith(
        "providers[].tokenAttributes",
        kind="CredentialProviderConfig",
        unless=Field("providers[].tokenAttributes.cacheType"),
    ),
    harm="stops",
    remedy="If you used the alpha of 1.33, add cacheType to each provider's tokenAttributes with the upgrade.",
    docs=[provider.DOCS, "https://kep.k8s.io/4412"],
    seconds=10,
)
def test_credential_provider_token(cluster, node, registry, namespace, observed):
    """A credential provider with tokenAttributes MUST get a token for its audience, bound to the pod that pulls.

    The attributes must name a cacheType, which the alpha of 1.33 didn't know.
    """
    attributes = {"serviceAccountTokenAudience": AUDIENCE, "requireServiceAccount": True}
    allowed = {"apiGroups": [""], "resources": [AUDIENCE], "verbs": ["request-serviceaccounts-token-audience"]}
    grant(cluster, node, [allowed])
    config, alpha = (
        provider.configuration(node, registry, tokenAttributes=attributes | more)
        for more in ({"cacheType": "Token"}, {})
    )
    saying = rf"{provider.UNKNOWN_FLAG}|unknown field \S*tokenAttributes|tokenAttributes is not supported"
    if why := refusal(node, saying, flags=provider.install(node, registry, config)):
        return observed.absent(why)
    pulled = provider.can_pull(node, namespace, registry, "a")
    if not (token := dig(provider.requests_to_plugin(node), "[0].serviceAccountToken")):
        assert registry.asked.is_set()
        return observed.absent("the key is ignored, and no plugin gets a token")
    assert pulled
    assert refusal(node, "cacheType is required", flags=provider.install(node, registry, alpha))

    review = {"spec": {"token": token, "audiences": [AUDIENCE]}}
    reply = cluster.api.quiet.request("POST", "/apis/authentication.k8s.io/v1/tokenreviews", review)
    user = dig(reply.require(), "status.user", {})
    assert user.get("username") == f"system:serviceaccount:{namespace.name}:default"
    assert user["extra"]["authentication.kubernetes.io/pod-uid"] == [namespace.get("Pod", "a")["metadata"]["uid"]]
    observed.affected(alpha, control=config)
    return observed.present()
