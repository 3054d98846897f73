import gc
import ipaddress
import os
import socket
import sqlite3
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from tickerdesk.core.settings.providers import PLAIN_VARIABLES, SECRET_VARIABLES

# As the `tickerdesk` command sets the collector. At the default of 700, it would keep looking
# through the objects of every library that the tests import.
gc.set_threshold(50_000)

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.load_profile("seeded")


def pytest_make_parametrize_id(val):
    """pytest puts a test's id in a variable, which Windows limits to 32,767 characters."""
    return f"{val[:40]!a}-{len(val)}" if isinstance(val, str | bytes) and len(val) > 500 else None


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def no_user_settings():
    """No test or fixture of any scope sees the user's settings, keys or proxies."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if (
                name.startswith(("TRADINGAGENTS_", "FASTMCP_", "MCP_", "ANTHROPIC_", "OPENAI_"))
                or name.upper().endswith(("_API_KEY", "_SEC_CONTACT", "_PROXY"))
                or name in (*PLAIN_VARIABLES, *SECRET_VARIABLES)
            ):
                patch.delenv(name)
        yield


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """Each test has a home of its own, and none can leave this machine."""
    monkeypatch.setenv("TRADINGAGENTS_HOME", str(tmp_path / "home"))
    resolve = socket.getaddrinfo

    def loopback_only(host, *arguments, **keywords):
        name = host.decode() if isinstance(host, bytes) else host
        if name not in (None, "localhost") and not _is_loopback(name):
            pytest.fail(f"a test tried to reach {name}")
        return resolve(host, *arguments, **keywords)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


def _is_loopback(host):
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("TICKERDESK_TEST_DATA")
    if not folder:
        pytest.skip("needs real market files: set TICKERDESK_TEST_DATA to their folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def stockbench(real_data, tmp_path_factory):
    """StockBench's `storage/` folder. Tests share it, so none may change it."""
    return _unpacked(real_data / "stockbench.tar.xz", tmp_path_factory) / "storage"


@pytest.fixture(scope="session")
def research(real_data, tmp_path_factory):
    """The folder that holds sec/, questions/, macro/, fx/, yahoo/ and etf/. None may change it."""
    return _unpacked(real_data / "research.tar.xz", tmp_path_factory)


@pytest.fixture(scope="session")
def universe(real_data, tmp_path_factory):
    """The folder that holds adjusted/, removed/ and constituents.csv. None may change it."""
    return _unpacked(real_data / "universe.tar.xz", tmp_path_factory) / "universe"


def _unpacked(archive, tmp_path_factory):
    """Unpacked once for all xdist workers, unless TICKERDESK_TEST_UNPACKED names a copy."""
    if ready := os.environ.get("TICKERDESK_TEST_UNPACKED"):
        return Path(ready)
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    folder = shared / archive.name.partition(".")[0]
    # An exclusive transaction is a lock between processes on every platform.
    with closing(sqlite3.connect(f"{folder}.lock", timeout=600)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        if not folder.exists():
            draft = Path(tempfile.mkdtemp(dir=shared))
            with tarfile.open(archive) as files:
                files.extractall(draft, filter="data")
            draft.rename(folder)
    return folder
