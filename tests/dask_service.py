"""What another user of the machine gets from a Dask cluster's ports."""

import asyncio
import ssl
from contextlib import suppress
from http.client import HTTPConnection, HTTPException

from distributed.comm.core import FatalCommClosedError
from distributed.core import rpc
from distributed.security import Security


def assert_closed_to_strangers(addresses):
    """With no certificate, or one's own. A port that answers Dask's `identity` would also run code."""
    assert addresses
    own = Security.temporary().get_connection_args("client")["ssl_context"]
    bare = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for context in (own, bare):  # the stranger trusts any server, so that it is the server that refuses
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    served = [(ip, port) for ip, port in addresses if _serves_http(ip, port)]
    others = set(addresses) - set(served)  # an HTTP server would keep Dask's client waiting for ever
    for scheme, context in [("tcp", None), ("tls", bare), ("tls", own)]:
        answered = asyncio.run(_answering([f"{scheme}://{ip}:{port}" for ip, port in others], context))
        assert not (answered or served), f"Dask answers a stranger at {answered}, and serves HTTP at {served}"


async def _answering(addresses, context):
    return list(filter(None, await asyncio.gather(*(_if_it_answers(address, context) for address in addresses))))


async def _if_it_answers(address, context):
    with suppress(OSError, FatalCommClosedError):
        async with rpc(address, timeout=5, connection_args={"ssl_context": context}) as server:
            await server.identity()
            return address
    return None


def _serves_http(ip, port):
    connection = HTTPConnection(ip, port, timeout=5)
    try:
        connection.request("GET", "/health")
        connection.getresponse()
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()
    return True
