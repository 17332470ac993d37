"""Starting the server: its port, its addresses, and the browser."""

import ipaddress
import os
import re
import secrets
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

import psutil
import uvicorn

from reta.app.guard import Site, too_large
from reta.app.limits import AppLimits
from reta.app.server import application
from reta.app.visitors import FileStore, VisitorTable
from reta.messages import RetaError, _, current_language

_USUAL_PORT = 8765
_LOOPBACK = "127.0.0.1"
_VIRTUAL = re.compile(r"(?i)docker|veth|br-|virbr|vbox|virtual|vmnet|vmware|tun|tap|wg|wsl")
_LEGIBLE = "abcdefghjkmnpqrstuvwxyz23456789"  # a class may copy the link from a projector


def launch(
    file: str | None,
    port: int | None,
    host: str | None,
    share: bool,
    browser: bool,
    insists_on_lang: bool,
) -> None:
    """Serve until Ctrl+C."""
    if host and not share:
        raise RetaError(_("--host chooses the network to share on, so it needs --share."))
    limits = AppLimits.shared() if share else AppLimits.alone()
    files = FileStore()
    offered = _offered(file, limits, files) if file else None
    everywhere = share and host in (None, "0.0.0.0")
    shared_at = network_addresses() if everywhere else (host,) if host else ()
    listener = _listener("0.0.0.0" if everywhere else host or _LOOPBACK, port)
    # asyncio does not set this on a socket made here, and each answer would wait 40 ms without it.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    token = "".join(secrets.choice(_LEGIBLE) for _place in range(12 if share else 26))
    port, lang = listener.getsockname()[1], current_language()
    site = Site(token, port, limits, lang, insists_on_lang and not share, shared_at, offered, files)
    if share:
        link = site.link(shared_at[0] if host else _LOOPBACK, "/class")
        _announce_sharing(site, link)
    else:
        link = site.link(path="/offered" if offered else "/")
        print(_("reta is open at {link}").format(link=link))
    print(_("Keep this window open while you work. Ctrl+C ends it."), flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
    settings = uvicorn.Config(
        application(site),
        log_level="error",
        ws="none",
        lifespan="on",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=1,
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(settings).run([listener])


def _offered(file: str, limits: AppLimits, files: FileStore) -> VisitorTable:
    path = Path(file).expanduser()
    if file.startswith("example:") and not path.exists():
        import reta

        name = reta.example_path(file.removeprefix("example:")).stem
        return VisitorTable(name, example=name)
    if not path.is_file():
        raise RetaError(_("There is no file {file}.").format(file=file))
    if (size := path.stat().st_size) > limits.upload:
        raise RetaError(too_large(limits))
    try:
        with path.open("rb") as content:
            return VisitorTable(path.name, files.add(content), size)
    except OSError as error:
        message = _("{file} cannot be opened ({reason}). If another program has it open, close it.")
        raise RetaError(message.format(file=file, reason=error.strerror)) from None


def _listener(host: str, port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((host, _USUAL_PORT))
    try:
        return socket.create_server((host, port or 0))
    except OSError as error:
        message = _("Cannot listen on {address} ({reason}). Choose another port with --port.")
        reason = os.strerror(error.errno) if error.errno else error
        raise RetaError(message.format(address=f"{host}:{port or 0}", reason=reason)) from None


def network_addresses() -> tuple[str, ...]:
    """This computer's IPv4 addresses, those of virtual machines and tunnels last."""
    states, found = psutil.net_if_stats(), []
    for card, addresses in psutil.net_if_addrs().items():
        for each in addresses:
            if each.family == socket.AF_INET and card in states and states[card].isup:
                address = ipaddress.ip_address(each.address)
                if not (address.is_loopback or address.is_link_local):
                    found.append(
                        (bool(_VIRTUAL.search(card)), not address.is_private, each.address)
                    )
    if not found:
        raise RetaError(_("This computer is on no network, so there is no one to share with."))
    return tuple(address for *_rank, address in sorted(found))


def _announce_sharing(site: Site, own_link: str) -> None:
    link = site.link(site.shared_at[0])
    print(_("The link for the class is {link}").format(link=link))
    print(_("Its QR code, to project, is at {link}").format(link=own_link))
    if sys.stdout.isatty():
        import segno

        segno.make(link).terminal(compact=True, border=2)
    print(_("This is plain HTTP, which is not encrypted. Share only on a network that you trust."))
