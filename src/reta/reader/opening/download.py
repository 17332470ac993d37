"""The bytes at an http or https address."""

import ssl
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

from reta.messages import ReadError, _

TIMEOUT_SECONDS = 30.0


def download(url: str) -> bytes:
    try:
        request = Request(quote(url, safe="%/:=&?~#+!$,;'@()*[]"), headers={"User-Agent": "reta"})
        with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            return bytes(response.read())
    except (OSError, HTTPException, ValueError) as error:
        reason = error if isinstance(error, HTTPError) else getattr(error, "reason", error)
    if isinstance(reason, ssl.SSLCertVerificationError):
        message = _(
            "{url} was not downloaded, because its security certificate could not be verified"
            " ({reason}). If your browser trusts the site, download the file there. If every site"
            " fails on a Mac, run Install Certificates.command, in Python's folder."
        )
        raise ReadError(message.format(url=url, reason=reason.verify_message))
    message = _("{url} could not be downloaded ({reason}). Check the address and the network.")
    raise ReadError(message.format(url=url, reason=reason))
