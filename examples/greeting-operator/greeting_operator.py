"""Serves each Greeting's message over HTTP. Usage: python greeting_operator.py NAMESPACE BUSYBOX_IMAGE"""

import sys

from kubernetes import client, config, watch

GREETINGS = {"group": "example.com", "version": "v1", "plural": "greetings"}
SERVE = 'printf %s "$MESSAGE" > /tmp/index.html; httpd -p 8080 -h /tmp; trap exit TERM; sleep 86400 & wait'


def children(greeting, image):
    name = greeting["metadata"]["name"]
    labels = {"greeting": name}
    owner = {"apiVersion": "example.com/v1", "kind": "Greeting", "name": name, "uid": greeting["metadata"]["uid"]}
    metadata = {"name": name, "ownerReferences": [owner]}
    container = {
        "name": "web",
        "image": image,
        "command": ["sh", "-c", SERVE],
        "env": [{"name": "MESSAGE", "value": greeting["spec"]["message"].replace("$", "$$")}],
        "readinessProbe": {"tcpSocket": {"port": 8080}, "periodSeconds": 1},
    }
    template = {"metadata": {"labels": labels}, "spec": {"containers": [container]}}
    deployment = {"metadata": metadata, "spec": {"selector": {"matchLabels": labels}, "template": template}}
    service = {"metadata": metadata, "spec": {"selector": labels, "ports": [{"port": 8080}]}}
    return deployment, service


def reconcile(greeting, namespace, image):
    name, generation = greeting["metadata"]["name"], greeting["metadata"]["generation"]
    if greeting.get("status", {}).get("observedGeneration") == generation:
        return
    deployment, service = children(greeting, image)
    try:
        client.AppsV1Api().create_namespaced_deployment(namespace, deployment)
        client.CoreV1Api().create_namespaced_service(namespace, service)
    except client.ApiException as error:
        if error.status != 409:
            raise
        client.AppsV1Api().patch_namespaced_deployment(name, namespace, deployment)
    client.CustomObjectsApi().patch_namespaced_custom_object_status(
        **GREETINGS, namespace=namespace, name=name, body={"status": {"observedGeneration": generation}}
    )


def main(namespace, image):
    config.load_config()
    greetings = client.CustomObjectsApi().list_namespaced_custom_object
    for event in watch.Watch().stream(greetings, **GREETINGS, namespace=namespace):
        if event["type"] in ("ADDED", "MODIFIED"):
            reconcile(event["object"], namespace, image)


if __name__ == "__main__":
    main(*sys.argv[1:])
