"""The track record as Markdown."""

from ..core.formats.markdown import bullets, percent, table
from .sampling import MIN_PERIODS
from .scorecard import MAX_UNSCORED, POWER, REAL_EDGE, TOO_FEW, WITHHELD, Record
from .track_record import RecordGroup, TrackRecord

_PARTS = {"at_the_time": "made at the time", "backdated": "backdated"}
HINDSIGHT = (
    "These were made after their date. Whoever made them, a model included, may have known what "
    "followed, so they are no proof of skill."
)
_COLUMNS = (
    "Over benchmark", "Right", "Luck", "Pending", "Overdue", "Periods", "Brier", "Luck's Brier",
    "Verdict",
)  # fmt: skip


def render(record: TrackRecord) -> str:
    """With its `groups` emptied, a record is given without its tables."""
    blocks = ["## Track record"]
    if not (record.groups or record.at_the_time or record.backdated):
        return (
            f"{blocks[0]}\n\nNo calls match, so there are {TOO_FEW}. Each run stores its calls, "
            "and a backtest on a universe gives evidence sooner."
        )
    leaders = record.final or [RecordGroup("", record.at_the_time, record.backdated)]
    for part, when in _PARTS.items():
        for group in leaders:
            if own := getattr(group, part):
                whose = f"Final calls ({group.name})" if record.final else "All calls"
                caution = HINDSIGHT if part == "backdated" else ""
                blocks += [f"### {whose}, {when}", caution, _summary(own)]
    if record.groups and [g.name for g in record.groups] != [g.name for g in record.final]:
        blocks += _tables(record)
    if record.overdue_reasons:
        reasons = (
            f"{item['ticker']}, {item['calls']} call(s): {item['reason']}"
            for item in record.overdue_reasons
        )
        blocks += ["### Overdue", bullets(reasons)]
    return "\n\n".join(filter(None, blocks))


def headline(record: Record) -> str | None:
    """What the bullish and bearish calls made. None without a scored one."""
    if record.mean_return is None:
        return None
    each = "per bullish or bearish call, in its direction and before costs"
    alone = percent(record.mean_return, signed=True)
    if not record.benchmarked:
        return f"{alone} {each}; no benchmark was available."
    over, bounds = percent(record.return_over_benchmark, signed=True), ""
    if interval := record.return_over_benchmark_interval:
        bounds = f" ({' to '.join(percent(each, signed=True) for each in interval)})"
    return (
        f"{over} over the benchmark{bounds} and {alone} outright, {each}; "
        f"{record.benchmarked} had a benchmark."
    )


def _summary(record: Record) -> str:
    counts = f"{record.hits} of {record.scored} right, {record.pending} pending"
    counts += f", {record.overdue} overdue" if record.overdue else ""
    lead = " ".join(filter(None, (headline(record), f"{counts}: {record.verdict}.")))
    return f"**{lead}**\n{bullets(findings(record))}"


def findings(record: Record) -> list[str]:
    """What stands behind the verdict, as sentences."""
    mix = ", ".join(f"{rating} {count}" for rating, count in record.rating_mix.items())
    lines = (
        _why_withheld(record),
        _against_luck(record),
        _time_needed(record),
        _confidence(record),
        _endings(record),
        _swing(record),
        mix and f"Rating mix: {mix}.",
    )
    return list(filter(None, lines))


def _why_withheld(record: Record) -> str | None:
    if record.verdict != WITHHELD:
        return None
    return (
        f"{record.overdue} of the {record.scored + record.overdue} calls that are due have no "
        f"score, and such calls are often the worst. A verdict allows {MAX_UNSCORED:.0%}."
    )


def _against_luck(record: Record) -> str | None:
    if record.interval is None:
        return None
    bounds = " to ".join(map(percent, record.interval))
    text = (
        f"Right {percent(record.hit_rate)} of the time ({bounds}). The same ratings dealt out at "
        f"random would be right {percent(record.luck_hit_rate)}, "
        f"and always buying {percent(record.always_buy_hit_rate)}."
    )
    if record.edge is None or record.edge_interval is None:
        return f"{text} The calls cover {record.periods} period(s); a verdict needs {MIN_PERIODS}."
    low, high = (f"{bound * 100:+z.1f}" for bound in record.edge_interval)
    text += (
        f" The edge over luck, with a Hold taking no side, is {record.edge * 100:+z.1f} points "
        f"({low} to {high}) over {record.periods} periods."
    )
    if left_out := record.scored - record.judged:
        text += f" It leaves out {left_out} call(s) whose horizons have had too few periods."
    return text


def _time_needed(record: Record) -> str | None:
    if record.years_to_detect is None:
        return None
    return (
        f"At this pace a real edge (right {0.5 + REAL_EDGE:.0%} of the time, where luck has 50%) "
        f"takes about {record.years_to_detect:g} years from the first call to show in {POWER:.0%} "
        "of records. A backtest on a universe is faster."
    )


def _confidence(record: Record) -> str | None:
    if record.brier is None:
        return None
    bands = "; ".join(
        f"said {percent(band['confidence'])}, right {percent(band['hit_rate'])} of {band['n']}"
        for band in record.calibration
    )
    if record.luck_brier is None:
        return f"Brier score {record.brier:.3f}, on too few calls to compare: {bands}."
    return (
        f"Brier score {record.brier:.3f} (lower is better; stating each action's base rate gives "
        f"{record.luck_brier:.3f}): {bands}."
    )


def _endings(record: Record) -> str:
    notes = (
        (record.delisted, "scored at the last trade of a delisted share"),
        (record.halted, "scored at the first trade after a halt"),
        (record.rescored, "scored again by `memory rescore`"),
    )
    return " ".join(f"{count} call(s) {what}." for count, what in notes if count)


def _swing(record: Record) -> str | None:
    if not (swing := record.swing):
        return None
    return (
        f"Swing trades: target first {swing['target']}, stop first {swing['stop']}, neither "
        f"{swing['neither']}, never filled and so not scored {swing.get('unfilled', 0)}, "
        f"unknown {swing['unknown']}; "
        f"{percent(swing['mean_trade_return'], signed=True)} per trade with a known exit."
    )


def _tables(record: TrackRecord) -> list[str]:
    pooling = "" if record.by == "agent" else " Unless you name an agent, each row pools them all."
    blocks = [
        f"### By {record.by}",
        f"In all, {record.scored} scored, {record.pending} pending, {record.overdue} overdue. The "
        f"more rows there are, the more a verdict on one of them needs.{pooling}",
    ]
    for part, when in _PARTS.items():
        if rows := [[g.name, *_row(own)] for g in record.groups if (own := getattr(g, part))]:
            blocks.append(table([f"{record.by.title()}, {when}", *_COLUMNS], rows))
    return blocks


def _row(record: Record) -> list[object]:
    return [
        percent(record.return_over_benchmark, signed=True),
        f"{record.hits} of {record.scored}",
        percent(record.luck_hit_rate),
        record.pending,
        record.overdue,
        record.periods,
        *("-" if score is None else f"{score:.3f}" for score in (record.brier, record.luck_brier)),
        record.verdict,
    ]
