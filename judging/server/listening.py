"""The socket that the server listens on, and the address under which others find it."""

import errno
import ipaddress
import os
import socket

import ifaddr

from scoring.errors import InputError, quoted

VIRTUAL_ADAPTERS = (
    "docker",
    "br-",
    "veth",
    "virbr",
    "vmnet",
    "vbox",
    "tun",
    "utun",
    "hyper-v",
    "virtualbox",
)


def listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"--port is {port}, but must be between 0 and 65535.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server(
            (host.strip("[]"), port), family=family, dualstack_ipv6=host in ("::", "[::]")
        )
    except (OSError, TypeError, ValueError) as error:
        code = getattr(error, "errno", None)
        if code == errno.EADDRINUSE:
            problem = (
                f"Port {port} is in use, perhaps by another Tagpool. "
                "Stop that, or choose another with --port."
            )
        elif code == errno.EACCES:
            problem = (
                f"This user may not listen on port {port}. "
                "Choose another with --port, such as 8000."
            )
        else:
            problem = (
                f"--host {quoted(host)} is not an address of this machine. "
                "Use 127.0.0.1, or 0.0.0.0 for all."
            )
        raise InputError(problem) from None


def is_local(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def origin_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = _network_address()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _network_address() -> str:
    """This machine's likeliest address in the local network."""
    found = [
        (str(adapter.nice_name).lower().startswith(VIRTUAL_ADAPTERS), entry.ip)
        for adapter in ifaddr.get_adapters()
        for entry in adapter.ips
        if isinstance(entry.ip, str) and not entry.ip.startswith(("127.", "169.254."))
    ]
    return min(found, key=lambda candidate: candidate[0])[1] if found else "127.0.0.1"


def connection_limit() -> int:
    """As many connections as the system lets us hold, up to ten for each of 200 browsers."""
    if os.name == "nt":
        # Its select() takes 512 sockets.
        return 500
    import resource

    # A connection may also hold a temporary file or an image.
    wanted = 4200
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        soft = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
        return max(soft // 2 - 100, 20)
    return wanted // 2 - 100
