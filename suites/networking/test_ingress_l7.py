import pytest

from kubematrix.parts.ingress import ingress_controller

ROUTES = [("shop.example", "/", "shop"), ("shop.example", "/cart", "cart"), ("pay.example", "/cart", "pay")]
TLS = [{"hosts": ["shop.example"], "secretName": "shop-tls"}]
BACKENDS = {
    "http://shop.example/": "shop",
    "http://shop.example/cart/": "cart",
    "http://pay.example/cart/": "pay",
    "http://pay.example/": "fallback",
    "http://unknown.example/cart/": "fallback",
    "https://shop.example/cart/": "cart",
}
# Each backend answers with its name under both paths, so that only the routing decides.
SERVE = (
    "mkdir /tmp/cart; hostname | tee /tmp/index.html > /tmp/cart/index.html; "
    "httpd -p 8080 -h /tmp; trap exit TERM; sleep 86400 & wait"
)


@pytest.mark.behaviour(
    "networking/ingress-l7",
    needs=["controllers", "node", "machines", "cluster-changes"],
    docs=["https://kubernetes.io/docs/concepts/services-networking/ingress/", "https://kep.k8s.io/1453"],
    seconds=10,
)
def test_ingress_l7(cluster, namespace, observed):
    """The cluster MUST give an ingress controller what it takes to route by host and path, and to end TLS.

    Kubernetes ships no controller, so Traefik stands in, and goes straight to the pods. Kubernetes' part is the
    Ingress, Services, Endpoints and Secret that it watches, and the pods' network. A vendor's controller is not tested.
    """
    for name in sorted(set(BACKENDS.values())):
        namespace.create(namespace.pod(name, SERVE, labels={"app": name}))
        namespace.create("service.yaml", name=name)

    with ingress_controller(cluster, namespace) as controller:

        def create_ingress(**values):
            version = cluster.api_version("Ingress")
            controller.create(namespace.render("networking/ingress.yaml", api_version=version, **values))

        def backends():
            return {url: controller.get(url).text.strip() for url in BACKENDS}

        def nothing_is_routed():
            untrusted = "CERTIFICATE_VERIFY_FAILED" in controller.get("https://shop.example/").text
            return untrusted and controller.get("http://shop.example/").status == 404

        controller.create_tls_secret("shop-tls", "shop.example")
        namespace.until("the controller to route nothing, with no Ingress", nothing_is_routed)
        create_ingress(name="routes", routes=ROUTES, tls=TLS)
        # Traefik takes a default backend only from an Ingress without rules.
        create_ingress(name="default", routes=[], default_backend="fallback")
        namespace.until("each URL to reach its backend", backends, lambda seen: seen == BACKENDS)
        namespace.delete("Ingress", "routes")
        namespace.delete("Ingress", "default")
        namespace.until("the routes and the certificate to go with the Ingresses", nothing_is_routed)
    return observed.present()
