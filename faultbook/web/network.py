"""Where a request comes from. What a proxy says of that is believed only if the settings trust its address."""

from contextlib import suppress
from ipaddress import ip_address

from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Receive, Scope, Send


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def peer_of(request: Request) -> str:
    """Return the address that the connection comes from."""
    return request.client.host if request.client else ""


def proxy_header(request: Request, name: str) -> str | None:
    """Return the last value of a header if the request comes from a trusted proxy, which adds its own last. Else None."""
    with suppress(ValueError):
        peer = ip_address(peer_of(request))
        if any(peer in network for network in request.app.state.library.workspace.settings.trusted_proxies):
            return ",".join(request.headers.getlist(name)).rpartition(",")[2].strip() or None
    return None


def host_of(request: Request) -> str:
    """Return the host that the browser asked for."""
    return proxy_header(request, "x-forwarded-host") or request.headers.get("host", "")


def address_of(request: Request) -> str:
    """Return the address of the browser or program."""
    return proxy_header(request, "x-forwarded-for") or peer_of(request)


def is_https(request: Request) -> bool:
    """Return whether the browser came by TLS, which some proxy has ended."""
    return proxy_header(request, "x-forwarded-proto") == "https" or request.headers.get("origin", "").startswith(
        "https:"
    )


def as_the_browser_asked(app: ASGIApp) -> ASGIApp:
    """Return the application seeing the scheme and host that a trusted proxy was asked for, so that redirects lead there."""

    async def restored(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            request = Request(scope)
            host, scheme = host_of(request), "https" if is_https(request) else scope["scheme"]
            MutableHeaders(scope=scope)["host"], scope["scheme"] = host, scheme
        await app(scope, receive, send)

    return restored
