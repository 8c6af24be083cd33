"""nullsift's own servers answer neither other accounts, which lack the secret, nor web pages."""

import json

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from nullsift.runtime import address


@pytest.mark.parametrize(
    "path", ["/block_documents/filter", "/deployments/filter", "/flow_runs/filter", "/logs/filter"]
)
def test_nothing_is_answered_without_the_secret(server, path):
    given = [None, ("nullsift", "guess"), tuple(server.secret.split(":"))]
    assert [httpx.post(server.url + path, json={}, auth=auth).status_code for auth in given] == [401, 401, 200]


@pytest.mark.parametrize("path", ["/events/in", "/events/out", "/logs/out"])
def test_a_websocket_needs_the_secret_and_no_foreign_origin(server, path):
    def greet(token, origin=None):
        with connect("ws" + server.url[4:] + path, subprotocols=["prefect"], origin=origin, proxy=None) as socket:
            socket.send(json.dumps({"type": "auth", "token": token}))
            return json.loads(socket.recv(30))["type"]

    assert greet(server.secret) == greet(server.secret, server.url.removesuffix("/api")) == "auth_success"
    for origin in ("https://example.com", "null", "http://127.0.0.1:1"):
        with pytest.raises(InvalidStatus, match="403"):
            greet(server.secret, origin)
    with pytest.raises(ConnectionClosed):
        greet("guess")


def test_the_secret_lasts_is_private_and_goes_to_no_other_server(home):
    home.root.mkdir()
    secret = address.keep_secret(home)
    assert (address.keep_secret(home), home.secret.stat().st_mode & 0o777) == (secret, 0o600)
    with address.sole_server(home):
        address.publish(home, address.Address("http://127.0.0.1:4200/api", "nullsift", own=True))
        asked = ("http://localhost:4200/api/", "http://127.0.0.1:4201/api")
        assert [address.secret_of(home, url) for url in asked] == [secret, None]
