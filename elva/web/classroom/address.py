"""This machine's address in the room, read from its network adapters. Nothing is sent."""

import ipaddress
import re

import ifaddr

from elva.errors import InputError

_VIRTUAL = re.compile(
    r"^(br-|bridge|docker|veth|vir|vm|vbox|u?tun|tap|wg|ppp|tailscale|zt)|virtual|vpn|hyper-v", re.I
)


def room_address(chosen: str | None = None) -> str:
    """The address to listen on: the `chosen` one, or this machine's on the local network."""
    if chosen is not None:
        return _checked(chosen)
    found = [
        (bool(_VIRTUAL.search(adapter.nice_name)), ip.ip)
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if isinstance(ip.ip, str) and _is_local(ipaddress.IPv4Address(ip.ip))
    ]
    if not found:
        raise InputError(
            "This computer is not on a local network. Join the room's Wi-Fi, or give its address "
            "with --classroom-address."
        )
    return min(found, key=lambda entry: entry[0])[1]


def _is_local(address: ipaddress.IPv4Address) -> bool:
    return address.is_private and not (
        address.is_loopback or address.is_link_local or address.is_unspecified
    )


def _checked(chosen: str) -> str:
    try:
        address = ipaddress.IPv4Address(chosen)
    except ValueError as error:
        raise InputError(f"{chosen!r} is not an address such as 192.168.1.20.") from error
    if address.is_unspecified or address.is_multicast:
        raise InputError(f"A tablet cannot open {chosen}. Give this computer's own address.")
    return str(address)
