"""What kubectl finds on its user's machine: scripts, a kubeconfig and a kuberc."""

import json


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


def kubeconfig(path, server, user):
    """Writes one that leads this user to an `https_server`, and returns its content."""
    config = json.loads(server.kubeconfig())
    config["users"][0]["user"] = user
    path.write_text(json.dumps(config))
    return config


def home_with_kuberc(home, version="v1beta1", **fields):
    """Returns the environment in which kubectl reads it."""
    (home / ".kube").mkdir(exist_ok=True)
    preference = {"apiVersion": f"kubectl.config.k8s.io/{version}", "kind": "Preference", **fields}
    (home / ".kube" / "kuberc").write_text(json.dumps(preference))
    return {"HOME": str(home)}
