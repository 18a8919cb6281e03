"""JSON Web Tokens: their parts, and their signatures."""

import base64
import json

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature

from ...auth.accounts import claims_of

_HASHES = {"256": hashes.SHA256, "384": hashes.SHA384, "512": hashes.SHA512}
_CURVES = {"P-256": ec.SECP256R1, "P-384": ec.SECP384R1, "P-521": ec.SECP521R1}


def header_of(token):
    return json.loads(_decoded(token.split(".")[0]))


def prolonged(token):
    """The token with a later expiry, and its old signature."""
    header, _, signature = token.split(".")
    claims = claims_of(token)
    payload = json.dumps(claims | {"exp": claims["exp"] + 1}, separators=(",", ":")).encode()
    return ".".join([header, base64.urlsafe_b64encode(payload).decode().rstrip("="), signature])


def is_signed_by(token, key):
    """`key` is a JSON Web Key."""
    text, _, encoded = token.rpartition(".")
    signed, signature, algorithm = text.encode(), _decoded(encoded), header_of(token)["alg"]
    digest = _HASHES[algorithm[2:]]()
    try:
        if (algorithm[:2], key["kty"]) == ("RS", "RSA"):
            public = rsa.RSAPublicNumbers(_number(key["e"]), _number(key["n"])).public_key()
            public.verify(signature, signed, padding.PKCS1v15(), digest)
        elif (algorithm[:2], key["kty"]) == ("ES", "EC"):
            point = ec.EllipticCurvePublicNumbers(_number(key["x"]), _number(key["y"]), _CURVES[key["crv"]]())
            half = len(signature) // 2
            pair = encode_dss_signature(int.from_bytes(signature[:half]), int.from_bytes(signature[half:]))
            point.public_key().verify(pair, signed, ec.ECDSA(digest))
        else:
            return False
    except InvalidSignature:
        return False
    return True


def _decoded(text):
    return base64.urlsafe_b64decode(text + "==")


def _number(text):
    return int.from_bytes(_decoded(text))
