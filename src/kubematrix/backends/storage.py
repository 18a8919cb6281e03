"""The default StorageClass of users' clusters. Like kind's, it gives a claim a directory on the node of its pod."""

from kubematrix.client.api import Api
from kubematrix.model.errors import ClusterError

PROVISIONER = "kubematrix.test/local-path"
CLASSES = "/apis/storage.k8s.io/v1/storageclasses"
NAME = "standard"


def create_default_class(api: Api) -> None:
    body = {
        "metadata": {"name": NAME, "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}},
        "provisioner": PROVISIONER,
        "volumeBindingMode": "WaitForFirstConsumer",
        "reclaimPolicy": "Delete",
    }
    if not (reply := api.request("POST", CLASSES, body)).ok:
        raise ClusterError(f"the cluster could not be set up: {reply}")
