"""Where the server listens, and the address under which others find it."""

import errno
import ipaddress
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import ifaddr
from django.conf import settings

from judging.web.links import remember_origin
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

#: Ten for each of 200 browsers.
MAX_CONNECTIONS = 2000


@dataclass(frozen=True)
class Address:
    ip: str
    port: int

    @property
    def origin(self) -> str:
        host = _network_address() if self._is_any else self.ip
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"

    @property
    def is_exposed(self) -> bool:
        """Whether other machines reach it with no proxy in between."""
        return not (ipaddress.ip_address(self.ip).is_loopback or settings.PUBLIC_URL)

    def answers(self) -> bool:
        loopback = "::1" if ":" in self.ip else "127.0.0.1"
        with socket.socket(_family(self.ip)) as probe:
            probe.settimeout(1)
            return probe.connect_ex((loopback if self._is_any else self.ip, self.port)) == 0

    @property
    def _is_any(self) -> bool:
        return ipaddress.ip_address(self.ip).is_unspecified


@contextmanager
def reserve(host: str, port: int) -> Iterator[Address]:
    """A free address, which `absolute_url` knows and no other Tagpool can take.

    Granian opens the port in a way that lets another server open it too. So it is tried here first,
    and the UDP port of the same number is held, as a lock that ends with the process.
    """
    if not 0 <= port <= 65535:
        raise InputError(f"--port is {port}, but must be between 0 and 65535.")
    name, family = host.strip("[]"), _family(host)
    with socket.socket(family, socket.SOCK_DGRAM) as lock:
        try:
            with socket.create_server(
                (name, port), family=family, dualstack_ipv6=name == "::"
            ) as trial:
                lock.bind(trial.getsockname())
        except (OSError, TypeError, ValueError) as error:
            raise InputError(_problem(host, port, getattr(error, "errno", None))) from None
        address = Address(*lock.getsockname()[:2])
        remember_origin(address.origin)
        yield address


def _family(host: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in host else socket.AF_INET


def _problem(host: str, port: int, code: int | None) -> str:
    if code == errno.EADDRINUSE:
        return (
            f"Port {port} is in use, perhaps by another Tagpool. "
            "Stop that, or choose another with --port."
        )
    if code == errno.EACCES:
        return f"This user may not listen on port {port}. Choose another with --port, such as 8000."
    return (
        f"--host {quoted(host)} is not an address of this machine. "
        "Use 127.0.0.1, or 0.0.0.0 for all."
    )


def _network_address() -> str:
    """This machine's likeliest address in the local network."""

    def is_virtual(adapter: ifaddr.Adapter) -> bool:
        return str(adapter.nice_name).lower().startswith(VIRTUAL_ADAPTERS)

    for adapter in sorted(ifaddr.get_adapters(), key=is_virtual):
        for entry in adapter.ips:
            if isinstance(entry.ip, str) and not entry.ip.startswith(("127.", "169.254.")):
                return entry.ip
    return "127.0.0.1"


def connection_limit() -> int:
    """As many connections as the system lets a process hold, up to `MAX_CONNECTIONS`."""
    if sys.platform == "win32":
        return MAX_CONNECTIONS
    import resource

    # A connection may also hold a temporary file or an image.
    wanted = 2 * (MAX_CONNECTIONS + 100)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        soft = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
        return max(soft // 2 - 100, 20)
    return MAX_CONNECTIONS
