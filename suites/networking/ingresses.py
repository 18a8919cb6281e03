"""The API versions of Ingress, and requests that name one of them."""

V1 = "networking.k8s.io/v1"
BETA = "networking.k8s.io/v1beta1"
EXTENSIONS = "extensions/v1beta1"
GUIDE = "https://kubernetes.io/docs/reference/using-api/deprecation-guide/"


def try_ingress(namespace, api_version, **values):
    """A dry run, so that no controller of the cluster's acts on it. It is sent whatever discovery says."""
    ingress = namespace.render("networking/ingress.yaml", api_version=api_version, **values)
    path = f"/apis/{api_version}/namespaces/{namespace.name}/ingresses"
    return namespace.api.request("POST", path, ingress, params={"dryRun": "All"})


def list_classes(namespace, api_version):
    return namespace.api.get(f"/apis/{api_version}/ingressclasses")
