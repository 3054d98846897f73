"""Plain HTTP requests to a vendor, with its failures told apart."""

import logging
import re
from collections.abc import Callable, Mapping

import anyio
import anyio.to_thread
import httpx

from ...core.errors import DeskError
from ...core.formats.decoding import decodings
from ..errors import BadReply, Blocked, Offline, Throttled

MAX_REPLY_BYTES = 64 * 1024 * 1024
# Python's ssl module and curl share no error class, and each library wraps them again.
_UNTRUSTED = re.compile(r"CERTIFICATE_VERIFY_FAILED|curl: \((60|77)\)")


def _hide_key(record: logging.LogRecord) -> bool:
    record.msg, record.args = re.sub(r"(api_?key=)[^&\s]+", r"\1…", record.getMessage()), ()
    return True


# Alpha Vantage and FRED take a key only in the address, and httpx logs every address.
logging.getLogger("httpx").addFilter(_hide_key)


def throttled(vendor: str) -> Throttled:
    return Throttled(f"{vendor} is throttling requests. Try again in a few minutes.")


def unreachable(vendor: str, error: BaseException) -> Offline:
    """`error` is not quoted, because it can hold the address, and so a key."""
    if _UNTRUSTED.search(str(error)):
        return Blocked(
            f"The certificate shown for {vendor} is not trusted. Behind a proxy or antivirus that "
            "inspects traffic, name its certificate file in SSL_CERT_FILE; else check the clock."
        )
    return Offline(f"{vendor} cannot be reached. Check the network, or set data_dir to use files.")


def failed(vendor: str, status: int) -> Offline:
    if status == 403:
        return Blocked(
            f"{vendor}, or a proxy on the way, refuses this machine (HTTP 403), as is common on a "
            "VPN or a cloud server. Use another network, another vendor in data_vendors, or "
            "data_dir."
        )
    if status == 401:
        return BadReply(
            f"{vendor} does not accept this session (HTTP 401). If that lasts, update Tickerdesk."
        )
    return BadReply(f"{vendor} answered with HTTP {status}. Try again later.")


class Web:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._client: httpx.AsyncClient | None = None
        self._opening = anyio.Lock()

    async def get(
        self,
        vendor: str,
        url: str,
        params: Mapping[str, str] | None = None,
        agent: str = "Tickerdesk",
        refusals: Mapping[int, DeskError] | None = None,
        refusal_in: Callable[[str], DeskError | None] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> str:
        """The reply's text. `refusals` says what a status means at this address.

        `refusal_in` comes first, for a vendor that gives its reason in a page, under any status.
        """
        async with self._opening:
            # Loading certificates takes a while.
            client = self._client = self._client or await anyio.to_thread.run_sync(_new_client)
        headers = {"User-Agent": agent, **(headers or {})}
        try:
            with anyio.fail_after(self._timeout):
                async with client.stream("GET", url, params=params, headers=headers) as reply:
                    status = reply.status_code
                    text = await _text(vendor, reply) if status == 200 or refusal_in else ""
        except (httpx.HTTPError, TimeoutError) as error:
            raise unreachable(vendor, error) from None
        if refusal := (refusal_in and refusal_in(text)) or (refusals or {}).get(status):
            raise refusal
        if status != 200:
            raise throttled(vendor) if status == 429 else failed(vendor, status)
        return text

    async def aclose(self) -> None:
        if self._client:
            await self._client.aclose()


def _new_client() -> httpx.AsyncClient:
    try:
        return httpx.AsyncClient(timeout=None)
    except (ImportError, ValueError, OSError, httpx.InvalidURL) as error:
        raise Offline(
            f"No connection can be set up ({type(error).__name__}). Check HTTPS_PROXY, ALL_PROXY "
            "and SSL_CERT_FILE."
        ) from None


async def _text(vendor: str, reply: httpx.Response) -> str:
    body = bytearray()
    async for chunk in reply.aiter_bytes():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise BadReply(f"{vendor} sent over {MAX_REPLY_BYTES >> 20} MB. Try again later.")
    readings = await anyio.to_thread.run_sync(decodings, bytes(body))
    if not readings:
        raise BadReply(f"{vendor} sent a reply that is not text. Try again later.")
    return readings[0].text
