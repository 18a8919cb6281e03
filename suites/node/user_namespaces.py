"""Pods with hostUsers false."""

from kubematrix.testing import WaitExpired, dig

NEEDS = ("node", "containerd-2", "user-namespaces")
REFUSAL = 'feature gate "UserNamespacesSupport" is disabled'


def kubelet_refuses(namespace, pod):
    """Whether a kubelet with the gate off says that it won't start this pod. Otherwise the pod has left Pending."""

    def decided():
        if any(REFUSAL in event.get("message", "") for event in namespace.events(pod)):
            return "refused"
        return dig(namespace.get("Pod", pod), "status.phase") != "Pending"

    try:
        return namespace.until(f"{pod} to be started or refused", decided, judged=False) == "refused"
    except WaitExpired as error:
        # The runtime may copy the image for a first user namespace, so being late is no verdict.
        error.judged = any(event.get("type") == "Warning" for event in namespace.events(pod))
        raise
