"""Serves each Greeting's message over HTTP, and keeps its earlier ones on a volume.

Usage: python greeting_operator.py NAMESPACE BUSYBOX_IMAGE WEBHOOK_PORT CERTIFICATE_FOLDER
"""

import json
import signal
import ssl
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from kubernetes import config, watch

# By name, as the package loads each on first use, for seconds that a webhook can't spare.
from kubernetes.client import ApiException, AppsV1Api, CoreV1Api, CustomObjectsApi

GREETINGS = {"group": "example.com", "version": "v1", "plural": "greetings"}
SERVE = """cd /data; printf %s "$MESSAGE" > index.html; echo "$MESSAGE" >> history
httpd -p 8080; trap exit TERM; sleep 86400 & wait"""


def children(greeting, image):
    name = greeting["metadata"]["name"]
    labels = {"greeting": name}
    owner = {"apiVersion": "example.com/v1", "kind": "Greeting", "name": name, "uid": greeting["metadata"]["uid"]}
    metadata = {"name": name, "labels": labels, "ownerReferences": [owner]}
    container = {
        "name": "web",
        "image": image,
        "command": ["sh", "-c", SERVE],
        "env": [{"name": "MESSAGE", "value": greeting["spec"]["message"].replace("$", "$$")}],
        "readinessProbe": {"tcpSocket": {"port": 8080}, "periodSeconds": 1},
        "volumeMounts": [{"name": "data", "mountPath": "/data"}],
    }
    pod = {
        "containers": [container],
        "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": name}}],
        "securityContext": {"runAsUser": 65534, "fsGroup": 65534},
    }
    rollout = {"selector": {"matchLabels": labels}, "strategy": {"type": "Recreate"}}
    deployment = {"metadata": metadata, "spec": rollout | {"template": {"metadata": {"labels": labels}, "spec": pod}}}
    service = {"metadata": metadata, "spec": {"selector": labels, "ports": [{"port": 8080}]}}
    storage = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}
    return deployment, service, {"metadata": metadata, "spec": storage}


def created(create, namespace, thing):
    """False if it exists already."""
    try:
        create(namespace, thing)
    except ApiException as error:
        if error.status != 409:
            raise
        return False
    return True


def reconcile(greeting, namespace, image):
    name, generation = greeting["metadata"]["name"], greeting["metadata"]["generation"]
    if greeting.get("status", {}).get("observedGeneration") == generation:
        return
    deployment, service, claim = children(greeting, image)
    created(CoreV1Api().create_namespaced_persistent_volume_claim, namespace, claim)
    created(CoreV1Api().create_namespaced_service, namespace, service)
    if not created(AppsV1Api().create_namespaced_deployment, namespace, deployment):
        AppsV1Api().patch_namespaced_deployment(name, namespace, deployment)
    CustomObjectsApi().patch_namespaced_custom_object_status(
        **GREETINGS, namespace=namespace, name=name, body={"status": {"observedGeneration": generation}}
    )


def objection(greeting, namespace):
    """What no rule of a CRD can check, as it takes a look at another object."""
    name = greeting["metadata"]["name"]
    foreign = {"field_selector": f"metadata.name={name}", "label_selector": "!greeting"}
    if CoreV1Api().list_namespaced_service(namespace, **foreign).items:
        return f"the name {name} is taken by a Service"
    return None


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = review.pop("request")
        message = objection(request["object"], request["namespace"])
        review["response"] = {"uid": request["uid"], "allowed": not message, "status": {"message": message}}
        body = json.dumps(review).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def serve_webhook(port, certificates):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(f"{certificates}/tls.crt", f"{certificates}/tls.key")
    server = ThreadingHTTPServer(("127.0.0.1", port), Webhook)
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()


def main(namespace, image, webhook_port, certificates):
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # an orderly exit, at which coverage is saved
    config.load_config()
    serve_webhook(int(webhook_port), certificates)
    greetings = CustomObjectsApi().list_namespaced_custom_object
    for event in watch.Watch().stream(greetings, **GREETINGS, namespace=namespace):
        if event["type"] in ("ADDED", "MODIFIED"):
            reconcile(event["object"], namespace, image)


if __name__ == "__main__":
    main(*sys.argv[1:])
