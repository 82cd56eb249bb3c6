"""Where the other devices in the room can reach this server."""

import ipaddress
import socket

import psutil

from upcard.settings.model import Settings

EVERY_INTERFACE = ("0.0.0.0", "")
_VIRTUAL = (
    "docker",
    "br-",
    "bridge",
    "veth",
    "virbr",
    "vbox",
    "vmnet",
    "tun",
    "utun",
    "wg",
    "tailscale",
)


def room_addresses(settings: Settings, port: int) -> list[str]:
    """The server's URLs on the local network, the likeliest first, if it listens on them all."""
    if settings.host not in EVERY_INTERFACE or not port:
        return []
    found, states = [], psutil.net_if_stats()
    for name, addresses in psutil.net_if_addrs().items():
        for it in addresses if name in states and states[name].isup else ():
            ip = ipaddress.ip_address(it.address) if it.family == socket.AF_INET else None
            if ip and not (ip.is_loopback or ip.is_link_local):
                found.append((name.lower().startswith(_VIRTUAL), not ip.is_private, str(ip)))
    return [f"http://{ip}:{port}{settings.base_path.rstrip('/')}" for *_, ip in sorted(found)]


def is_this_machine(address: str) -> bool:
    """`address` is as limits count it, and so may be a network: `::/64` has the loopback."""
    return address.startswith("127.") or address == "::/64"
