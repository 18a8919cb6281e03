def review_list(cluster, **selectors):
    """Asks whether a user may list pods with these selectors. A review takes no labels, so the verbs can't send it."""
    spec = {"user": "anyone", "resourceAttributes": {"verb": "list", "resource": "pods", **selectors}}
    return cluster.api.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", {"spec": spec})
