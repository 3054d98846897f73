import pytest

from tickerdesk.server.web import chat_text, visit


@pytest.fixture
def whole_pages(monkeypatch):
    """A page waits for all of its panels, however slow the machine."""
    monkeypatch.setattr(visit, "PAGE_SECONDS", 120)
    monkeypatch.setattr(chat_text, "_WAIT_SECONDS", 120)
