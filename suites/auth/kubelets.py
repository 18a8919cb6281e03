"""Requests straight to a kubelet on the loopback of its machine, whose certificate is not what is tested."""

import ssl
from http.client import HTTPResponse

from kubematrix.testing import scaled


def trusting_client():
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    return tls


def ask_kubelet(connection, path, token=None, certificate_file=None):
    """The status and the text of its answer."""
    tls = trusting_client()
    if certificate_file:
        tls.load_cert_chain(certificate_file)
    connection.settimeout(scaled(40))
    headers = f"Authorization: Bearer {token}\r\n" if token else ""
    with tls.wrap_socket(connection) as secure, HTTPResponse(secure) as response:
        secure.sendall(f"GET {path} HTTP/1.0\r\n{headers}\r\n".encode())
        response.begin()
        return response.status, response.read().decode()
