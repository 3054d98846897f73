"""The splitter and the pickers, on real filings and on small layouts that they lack."""

from functools import cache

import pytest

from tickerdesk.knowledge.documents.changes import compare
from tickerdesk.knowledge.documents.highlights.business import business
from tickerdesk.knowledge.documents.highlights.outlook import outlook
from tickerdesk.knowledge.documents.highlights.results import results
from tickerdesk.knowledge.documents.highlights.risks import new_risks
from tickerdesk.knowledge.documents.ranking import TextIndex, rank
from tickerdesk.knowledge.documents.sections import find_sections
from tickerdesk.knowledge.documents.splitting import read_parts, split

from support.filings import page

APPLE, APPLE_BEFORE = "aapl-10-k-2025-10-31", "aapl-10-k-2024-11-01"


@cache
def parts_of(path):
    return read_parts(path.read_bytes(), None)


def text_of(content, form=None):
    main, *exhibits = read_parts(content.encode(), None)
    return split(b"", form, main, exhibits)


@pytest.fixture(scope="module")
def filing(research):
    @cache
    def read(name):
        path = research / "sec" / (name if "/" in name else f"filings/{name}.html")
        main, *exhibits = parts_of(path)
        return split(b"", None, main, exhibits)

    return read


# Thousands of characters in Items 1, 1A and 7. None is a pointer.
@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("10-k-0001193125-10-073212", (63, 47, 86)),
        (APPLE_BEFORE, (15, 68, 15)),
        (APPLE, (15, 67, 17)),
        ("amzn-10-k-2025-02-07", (13, 59, 48)),
        ("ba-10-k-2025-02-03", (17, 57, 90)),
        ("crr-10-k-2018", (39, 28, 46)),
        ("googl-10-k-2025-02-05", (30, 82, 57)),
        ("ibm-10-k-2025-02-25", (10, 36, None)),
        ("jnj-10-k-2025-02-13", (31, 41, 68)),
        ("ko-10-k-2025-02-20", (54, 90, 114)),
        ("nvda-10-k-2025-02-26", (54, 110, 37)),
        ("nvda-10-k-older", (52, 87, 38)),
        ("pg-10-k-2025-08-04", (14, 37, 92)),
        ("tsla-10-k-2025-01-30", (49, 79, 49)),
        ("unh-10-k-2025-02-27", (46, 65, 45)),
        ("wfc-10-k-2025-02-25", (46, None, None)),
        ("wmt-10-k-2025-03-14", (40, 97, 59)),
    ],
)
def test_items_1_1a_and_7_run_from_their_heading_to_the_next_item(research, name, sizes):
    [main] = parts_of(research / "sec" / "filings" / f"{name}.html")
    sections = find_sections(main.blocks, "10-K")
    numbers = [section.name.partition(".")[0] for section in sections]
    for item, after, size in zip(("1", "1A", "7"), ("1A", "1B", "7A"), sizes, strict=True):
        at = numbers.index(f"Item {item}")
        assert numbers[at + 1] == f"Item {after}"
        assert sections[at].is_pointer == (size is None)
        assert size is None or sections[at].size / 1000 == pytest.approx(size, rel=0.03, abs=1)


def test_furniture_goes_and_tables_stay_readable(filing):
    passages = filing(APPLE).passages
    assert not any("Form 10-K |" in passage.text for passage in passages)
    segments = next(p for p in passages if "Segment Operating Performance" in p.text)
    assert "| 2025 | Change | 2024 | Change | 2023\nAmericas | $178,353 | 7% |" in segments.text
    assert "Greater China | 64,377 | (4)% | 66,952" in segments.text
    assert (segments.page, segments.section[:7]) == (24, "Item 7.")


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("revenue", "STATEMENTS OF OPERATIONS"),
        ("capex", "Payments for acquisition of property"),
        ("buybacks", "Share Repurchase Program"),
        ("why did China sales fall", "Greater China net sales decreased"),
        ("where did the growth come from", "net sales increased during 2025"),
        ("what does Apple do", "designs, manufactures and markets"),
    ],
)
def test_search_knows_a_traders_words(filing, query, words):
    [(_, best)] = rank([TextIndex(filing(APPLE))], [1], query, 1)
    assert words in best.text


def test_hits_with_every_word_lead_and_last_years_copies_do_not(filing):
    indexes = [TextIndex(filing(APPLE)), TextIndex(filing(APPLE_BEFORE))]
    hits = rank(indexes, [1, 1], "What did management say about tariffs and gross margin?", 3)
    assert all("tariff" in hit.text.lower() and "gross margin" in hit.text for _, hit in hits)
    hits = rank(indexes, [1, 1], "gross margin", 5)
    assert [source for source, hit in hits if "STATEMENTS OF OPERATIONS" in hit.text] == [0]


def test_the_highlights_of_a_report(filing):
    text = filing(APPLE)
    found = results(text, text.with_role("discussion"))
    assert business(text)[0].text.startswith("The Company designs, manufactures and markets")
    assert "416,161 against 391,035; Net income $112,010 against $93,736" in found.totals[0].text
    assert found.drivers[0].text.startswith("Services net sales increased during 2025")
    assert outlook(text.with_role("discussion")) == []
    risks = new_risks(compare(text.with_role("risks"), filing(APPLE_BEFORE).with_role("risks")))
    assert "new tariffs were announced" in risks[0].text and "Google" in risks[1].text


def test_the_highlights_of_a_release_inside_a_whole_submission(filing):
    text = filing("8k/adbe-0000796343-23-000044.txt")
    release = [passage for passage in text.passages if passage.exhibit == "EX-99.1"]
    assert "revenue of $4.66 billion" in results(text, release).totals[0].text
    assert "Total revenue | $4.75 billion to $4.78 billion" in outlook(release)[1].text


def test_a_blank_cell_and_a_footnote_move_no_figure():
    rows = (
        "<td></td><td colspan=2>2025</td><td colspan=2>2024</td>",
        "<td>Sales</td><td>$</td><td>1,200<sup>1</sup></td><td>$</td><td>(900</td><td>)</td>",
        "<td>Fine</td><td colspan=2></td><td colspan=2>35</td>",
    )
    table = f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
    assert text_of(table).passages[0].text.splitlines() == [
        "| 2025 | 2024",
        "Sales | $1,200 [1] | $(900)",
        "Fine |  | 35",
    ]


def test_contents_references_and_run_in_headings_do_not_mislead():
    prose = "We make widgets for railways, in three plants on two continents. " * 5
    text = text_of(
        page(
            *("Item 1. Business 3", "Item 1A. Risk Factors 9", "Item 7. Discussion 20", prose),
            *("*ITEM 1.", "*BUSINESS", prose, "Item 7 of this report has more.", prose),
            f"Item 1A. Risk Factors. {prose}",
            *("*Item 7. Discussion", prose),
        ),
        "10-K",
    )
    assert text.sections[1:] == ["Item 1. Business", "Item 1A. Risk Factors", "Item 7. Discussion"]
    assert "Item 7 of this report" in " ".join(p.text for p in text.with_role("business"))


def test_a_report_from_another_country_is_cut_by_its_titles_and_pages():
    prose = (
        "The Group may lose its licence to mine the {} seam, which would halt all of its output."
    )
    bodies = [prose.format(name) for name in ("northern", "southern", "deep", "old", "new")]
    bodies[:2] = f"Chairman's letter\n\n{bodies[0]}", f"Principal risks\n\n{bodies[1]}"
    pages = (f"{body}\n\nNordvik plc Annual Report {n}" for n, body in enumerate(bodies, 1))
    text = text_of("\f".join(pages))
    assert [passage.page for passage in text.with_role("risks")][:2] == [2, 3]
    assert not any("Nordvik" in passage.text for passage in text.passages)
