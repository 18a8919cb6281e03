"""Turns the ways in which bugs show into assertions whose words known-failures.yaml can match."""

from kubematrix.testing import NoAnswer, WaitExpired

# Counted from the moment when the same controller has finished with a control that was queued later.
GRACE_SECONDS = 12


def pull(number):
    return f"https://github.com/kubernetes/kubernetes/pull/{number}"


def answered(request):
    """The reply to `request()`. The API server ends a request that panics by closing its connection."""
    try:
        return request()
    except NoAnswer as error:
        # A time-out or a refused connection is no verdict on Kubernetes, and neither is a dropped idle connection.
        if "Connection aborted" not in str(error):
            raise
    try:
        return request()
    except NoAnswer as error:
        if "Connection aborted" not in str(error):
            raise
        raise AssertionError("the API server closed the connection with no reply, twice") from None


def comes_true(namespace, what, look, done=bool):
    """Whether a controller gets there. Call it only after a control has shown that the controller is working."""
    try:
        namespace.until(what, look, done, seconds=GRACE_SECONDS)
    except WaitExpired:
        return False
    return True
