"""A kubelet's credential provider, which knows the password of a registry of the test's own."""

import base64
import json

from kubematrix.parts.own_node import FOLDER
from kubematrix.testing import dig

DOCS = "https://kubernetes.io/docs/tasks/administer-cluster/kubelet-credential-provider/"
UNKNOWN_FLAG = "unknown flag: --image-credential-provider-[a-z-]+"
_ASKED = f"{FOLDER}/asked"
# Each row: the first minor that documents this version of the file.
_FORMS = [("1.26", "v1"), ("1.24", "v1beta1")]


def configuration(node, registry, **more):
    form = next((form for minor, form in _FORMS if node.version.at_least(minor)), "v1alpha1")
    provider = {
        "name": "provider",
        "apiVersion": f"credentialprovider.kubelet.k8s.io/{form}",
        "matchImages": [registry.image.partition("/")[0]],
        "defaultCacheDuration": "0s",
    }
    head = {"apiVersion": f"kubelet.config.k8s.io/{form}", "kind": "CredentialProviderConfig"}
    return head | {"providers": [provider | more]}


def install(node, registry, config):
    """Writes the file and the plugin, and returns the kubelet's flags for them."""
    ((address, login),) = json.loads(registry.pull_secret("unused")["stringData"][".dockerconfigjson"])["auths"].items()
    user, password = base64.b64decode(login["auth"]).decode().split(":")
    answer = {
        "apiVersion": config["providers"][0]["apiVersion"],
        "kind": "CredentialProviderResponse",
        "cacheKeyType": "Registry",
        "auth": {address: {"username": user, "password": password}},
    }
    script = ["#!/bin/sh", "read -r asked", f"printf '%s\\n' \"$asked\" >> {_ASKED}", f"echo '{json.dumps(answer)}'"]
    node.write("plugins/provider", "\n".join(script))
    return {
        "image-credential-provider-config": node.write("providers.json", json.dumps(config)),
        "image-credential-provider-bin-dir": f"{FOLDER}/plugins",
    }


def requests_to_plugin(node):
    asked = node.machine.path(_ASKED)
    return [json.loads(line) for line in asked.read_text().splitlines()] if asked.exists() else []


def can_pull(node, namespace, registry, name):
    """Whether a pod with the registry's image comes to run."""
    namespace.create(node.pod(name, container={"image": registry.image}))

    def decided(state):
        return "running" in state or dig(state, "waiting.reason") in ("ErrImagePull", "ImagePullBackOff")

    return "running" in namespace.until(
        f"the pull of {name}",
        lambda: dig(namespace.get("Pod", name), "status.containerStatuses[0].state", {}),
        decided,
        judged=False,
    )
