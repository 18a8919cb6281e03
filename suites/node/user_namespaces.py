"""Pods with hostUsers false."""

from kubematrix.testing import dig

NEEDS = ("node", "containerd-2", "user-namespaces")
REFUSAL = 'feature gate "UserNamespacesSupport" is disabled'


def kubelet_refuses(namespace, pod):
    """Whether a kubelet with the gate off says that it won't start this pod. Otherwise the pod has left Pending."""

    def decided():
        if any(REFUSAL in event.get("message", "") for event in namespace.events(pod)):
            return "refused"
        return dig(namespace.get("Pod", pod), "status.phase") != "Pending"

    return namespace.until(f"{pod} to be started or refused", decided) == "refused"
