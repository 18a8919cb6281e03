"""The servers that parts offer to an API server, called here by a plain client."""

import base64
import json
import socket
import ssl
import sys
import threading
from urllib.parse import urlsplit

import pytest
import urllib3
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from kubematrix.parts.background import repeating
from kubematrix.parts.https import https_server
from kubematrix.parts.oidc import oidc_issuer
from kubematrix.parts.own_components import this_host
from kubematrix.testing import ClusterError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="a machine is a set of Linux namespaces")


def get(url, authority):
    with urllib3.PoolManager(ssl_context=ssl.create_default_context(cadata=authority), retries=False) as pool:
        return pool.request("GET", url)


def decoded(text):
    return base64.urlsafe_b64decode(text + "==")


@pytest.mark.parametrize("san", [True, False])
def test_the_certificate_has_a_san_only_if_asked(san):
    with https_server(this_host(), lambda path, sent: {}, san=san) as server:
        pem = ssl.get_server_certificate(("127.0.0.1", urlsplit(server.url).port))
    certificate = x509.load_pem_x509_certificate(pem.encode())
    assert certificate.subject.rfc4514_string() == "CN=localhost"
    assert any(isinstance(entry.value, x509.SubjectAlternativeName) for entry in certificate.extensions) == san


@pytest.mark.parametrize(("raised", "reported"), [(KeyError, ClusterError), (AssertionError, AssertionError)])
def test_a_fault_in_the_answer_reaches_the_test(raised, reported):
    def answer(path, sent):
        raise raised("the cause")

    with pytest.raises(reported, match="the cause"), https_server(this_host(), answer) as server:
        status = get(server.url, server.authority).status
    assert status == 500


def test_the_port_closes_with_the_server():
    with https_server(this_host(), lambda path, sent: None) as server:
        assert get(server.url, server.authority).status == 404
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", urlsplit(server.url).port))


def test_a_token_verifies_with_the_published_key():
    with oidc_issuer(this_host()) as issuer:
        authority = issuer.config["certificateAuthority"]
        discovery = get(f"{issuer.url}/.well-known/openid-configuration", authority).json()
        (key,) = get(discovery["jwks_uri"], authority).json()["keys"]
    signed, _, signature = issuer.token("ada", aud="another").rpartition(".")
    public = rsa.RSAPublicNumbers(*(int.from_bytes(decoded(key[name])) for name in "en")).public_key()
    public.verify(decoded(signature), signed.encode(), padding.PKCS1v15(), hashes.SHA256())
    claims = json.loads(decoded(signed.partition(".")[2]))
    assert (claims["iss"], claims["sub"], claims["aud"]) == (discovery["issuer"], "ada", "another")


def test_a_broken_part_is_an_error_and_no_verdict():
    stepped = threading.Event()

    def step():
        stepped.set()
        raise OSError("the cause")

    with pytest.raises(ClusterError, match="the part broke: the cause"), repeating("the part", step, 0.001):
        stepped.wait()
        raise AssertionError("what the test saw without its part")
