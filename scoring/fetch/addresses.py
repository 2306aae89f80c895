"""Keeps a list of image addresses from reaching into the network that Tagpool runs in."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Some Python releases call most of this block global.
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")


def is_public(text: str) -> bool:
    """Whether an IP address lies on the public internet.

    One that wraps an IPv4 address is judged by that.
    """
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        inner = address.ipv4_mapped or address.sixtofour
        if address in _NAT64:
            inner = IPv4Address(address.packed[-4:])
        if inner is None:
            return address in _GLOBAL_UNICAST and address.is_global
        address = inner
    return address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS
