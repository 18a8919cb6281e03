import pytest

from kubematrix.parts import rpc
from kubematrix.testing import ClusterError

SHAPE = {"name": (1, str), "sizes": (3, [int]), "flags": (4, rpc.MapOf({"on": (1, bool)}))}
ECHO = rpc.Method("/test.Service/Echo", SHAPE, SHAPE)


def test_a_message_has_protobufs_wire_format():
    message = {"name": "a", "sizes": [150], "flags": {"k": {"on": True}}}
    wire = bytes.fromhex("0a0161 1a029601 2207 0a016b 12020801")
    assert rpc.Codec(SHAPE).encode(message) == wire
    assert rpc.Codec(SHAPE).decode(wire) == message


def test_unknown_fields_are_skipped_and_missing_ones_are_zero():
    assert rpc.Codec(SHAPE).decode(bytes.fromhex("1001")) == {"name": "", "sizes": [], "flags": {}}


def test_a_call_gets_the_reply_or_the_refusal(tmp_path_factory):
    socket = tmp_path_factory.mktemp("rpc") / "s"

    def echo(request):
        if not request["name"]:
            raise LookupError("no name")
        return request

    with rpc.serving(socket, [(ECHO, echo)]):
        assert rpc.call(socket, ECHO, {"name": "a", "sizes": [5 << 30]})["sizes"] == [5 << 30]
        with pytest.raises(rpc.RpcError, match=r"UNKNOWN.*no name"):
            rpc.call(socket, ECHO, {})
        with pytest.raises(rpc.RpcError, match="UNIMPLEMENTED"):
            rpc.call(socket, rpc.Method("/test.Service/Other", {}, {}), {})
    assert not socket.exists()
    with pytest.raises(ClusterError, match="no answer"):
        rpc.call(socket, ECHO, {}, seconds=0.1)


def test_bytes_need_be_no_text():
    codec = rpc.Codec({"keys": (2, [{"key": (1, bytes)}])})
    message, wire = {"keys": [{"key": b"\xff\x00"}]}, bytes.fromhex("1204 0a02ff00")
    assert codec.encode(message) == wire
    assert codec.decode(wire) == message
