"""Patient requests, and a cache of downloads that can be resumed and that knows where each came from."""

import fcntl
import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from rangecast.base.errors import InputError
from rangecast.base.files import sha256_of

logger = logging.getLogger(__name__)

CACHE = Path("resources/downloads")
# Waits double up to two minutes, or follow the server's Retry-After. A POST is never sent twice.
RETRY = Retry(8, connect=3, status_forcelist=[429, 500, 502, 503, 504], backoff_factor=1, raise_on_status=False)
TIMEOUT_SECONDS = (15, 300)
RESUMPTIONS = 5
FIRST_BYTES = {".zip": (b"PK",), ".tif": (b"II", b"MM")}


@cache
def _session() -> requests.Session:
    session = requests.Session()
    session.headers["User-Agent"] = f"rangecast {session.headers['User-Agent']!s}"
    for scheme in ("https://", "http://"):
        session.mount(scheme, HTTPAdapter(max_retries=RETRY))
    return session


def ask(url: str, method: str = "GET", expected: tuple[int, ...] = (), **options: Any) -> requests.Response:
    """The server's answer, if its status is a success or `expected`."""
    mirror = os.environ.get("RANGECAST_MIRROR")
    url = f"{mirror.rstrip('/')}/{url.removeprefix('https://')}" if mirror else url
    try:
        response = _session().request(method, url, timeout=TIMEOUT_SECONDS, **options)
    except requests.RequestException as error:
        raise InputError(f"{url}: cannot be reached ({type(error).__name__}); is this machine online?") from None
    if not response.ok and response.status_code not in expected:
        raise InputError(f"{url}: the server answered {response.status_code} {response.reason}")
    return response


def fetch(url: str) -> tuple[Path, dict[str, Any]]:
    """The file in the cache, and the record of its source."""
    path = CACHE / url.rsplit("/", 1)[-1]
    with _one_at_a_time():
        source = recall(path.name)
        if not (source and path.exists() and source["sha256"] == sha256_of(path)):
            _download(url, path)
            source = remember(path.name, {"url": url, "sha256": sha256_of(path), "retrieved": today()})
    return path, source


def recall(name: str) -> Any:
    path = CACHE / f"{name}.json"
    return json.loads(path.read_bytes()) if path.exists() else None


def remember(name: str, facts: Any) -> Any:
    CACHE.mkdir(parents=True, exist_ok=True)
    (CACHE / f"{name}.writing").write_text(json.dumps(facts))
    (CACHE / f"{name}.writing").replace(CACHE / f"{name}.json")
    return facts


def forget(name: str) -> None:
    (CACHE / f"{name}.json").unlink(missing_ok=True)


def today() -> str:
    return datetime.now(UTC).date().isoformat()


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / ".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _download(url: str, path: Path) -> None:
    part = path.with_name(f"{path.name}.part")
    for _ in range(RESUMPTIONS):
        try:
            _continue(url, part)
            break
        except requests.RequestException as error:
            logger.info("%s broke off: %s", url, error)
    else:
        raise InputError(f"{url}: the transfer keeps breaking off; run again to go on from where it stopped")
    forget(part.name)
    with part.open("rb") as file:
        if not file.read(2).startswith(FIRST_BYTES[path.suffix]):
            part.unlink()
            raise InputError(f"{url}: the server sent something that is not a {path.suffix} file")
    part.replace(path)


def _continue(url: str, part: Path) -> None:
    headers = {"Accept-Encoding": "identity"}
    # With If-Range, a file that has changed since the first part comes whole.
    if part.exists() and (version := recall(part.name)):
        # Asking for the last byte again keeps the range valid when the part is complete already.
        os.truncate(part, max(part.stat().st_size - 1, 0))
        headers |= {"Range": f"bytes={part.stat().st_size}-", "If-Range": version}
    response = ask(url, headers=headers, stream=True)
    with response, part.open("ab" if response.status_code == requests.codes.partial_content else "wb") as file:
        remember(part.name, response.headers.get("ETag") or response.headers.get("Last-Modified"))
        file.writelines(response.iter_content(2**16))
