import pytest

from tickerdesk.core.errors import BadInput
from tickerdesk.core.formats.decoding import decodings
from tickerdesk.core.formats.documents import is_json, read_document
from tickerdesk.core.formats.tables import Upload, read_table
from tickerdesk.core.settings import load_settings
from tickerdesk.core.settings.files import FileSettings

RUSSIAN = "Покупаем акции, которые росли весь последний год.\n"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
@pytest.mark.parametrize("text", [RUSSIAN, "|---|---|\n|***|€€€|\n"])
def test_unicode_outranks_the_setting_and_needs_no_warning(text, encoding):
    best = decodings(text.encode(encoding), "cp1250")[0]
    assert (best.text, best.warnings("a.txt")) == (text, [])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (RUSSIAN, "cp1251"),
        ("Hermès et la Société Générale\n", "cp1252"),
        ("Sales at Nestlé\xa0\xa0\xa0\xa0rose to £20m.\n", "cp1252"),
        ("X,トヨタ自動車\n", "cp932"),
        ("主要风险是批价继续回落，建议减持。\n", "gb18030"),
    ],
)
def test_a_guessed_code_page_is_named_in_a_warning(text, encoding):
    best = decodings(text.encode(encoding))[0]
    assert best.text == text
    assert f"a.txt is not Unicode and was read as {encoding}" in best.warnings("a.txt")[0]


@pytest.mark.parametrize("encoding", ["windows-1251", "KOI8-R", "cp866"])
def test_the_setting_settles_a_code_page(encoding):
    [only] = decodings(RUSSIAN.encode(encoding), encoding)
    assert (only.text, only.guessed) == (RUSSIAN, False)


def test_padding_is_dropped_and_binary_data_is_not_text():
    assert [found.text for found in decodings(b"a,b\n1,2\n\0\0\0\0")] == ["a,b\n1,2\n"]
    assert decodings(b"\x89PNG\0\1\2\3\4\5") == []


def test_a_stray_nul_does_not_make_a_text_pass_for_utf_16():
    text = "# Report on AAPL\0\n\nThe rating is Buy, with a stop at 155.\n"
    assert len(text) % 2 == 0 and decodings(text.encode()) == []
    assert [found.text for found in decodings(text.encode(), allow_nul=True)] == [text]


@pytest.mark.parametrize("cell", ["£5", "5¥"])
def test_a_western_currency_sign_is_read(cell):
    source = Upload("t.csv", ("price\n" + f"{cell}\n" * 50).encode("cp1252"))
    table = read_table(source, {"price": []}, required=["price"], settings=FileSettings())
    assert table.numbers("price") == [5] * 50


def test_no_letter_of_a_config_is_guessed(tmp_path):
    path = tmp_path / "config.txt"
    path.write_text(' {"name": "Сбербанк"}', "utf-16")
    assert is_json(path) and read_document(path) == {"name": "Сбербанк"}
    path.write_text('{"name": "Сбербанк"}', "cp1251")
    with pytest.raises(BadInput, match="Save it as UTF-8"):
        read_document(path)


def test_an_env_file_written_by_powershell_is_read(tmp_path):
    (path := tmp_path / ".env").write_text("TRADINGAGENTS_MAX_FILE_MB=7\r\n", "utf-16")
    assert load_settings(path).max_file_mb == 7
