"""The daily, weekly and monthly reports, by rules, of the trades that closed in the period."""

import calendar
import datetime as dt
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..core.errors import clip
from ..core.facts import fence
from ..core.services import Services
from ..core.storage.database import Row
from .commentary import commentary
from .performance import Results, money, one_line
from .records import Selection
from .store import JournalStore
from .summary import Summary, Tally, summarize

THIN_DAY, THIN_WEEK, THIN_MONTH = 3, 5, 10
SURE = 0.75
MAX_GROUP_LINES = 20


async def daily(services: Services, day: dt.date | None) -> tuple[dt.date, str]:
    day = day or _today(services)
    period = Selection(since=day, until=day)
    summary = await summarize(services, period)
    total = summary.total()
    where, values = period.where("exit_timestamp")
    # Imported trades have no confidence of their own.
    judged = await services.get(JournalStore).db.read(
        "SELECT id, pnl, confidence, coalesce(lessons, exit_reasoning) AS words FROM trades "
        f"WHERE {where} AND source = 'agent' ORDER BY pnl",
        values,
    )
    mistakes = [row for row in judged if row["pnl"] < 0 and row["confidence"] > SURE][:2]
    sections = {
        "PERFORMANCE": await _performance(services, period, summary),
        "STATUS": _status(summary, THIN_DAY),
        "KEY OBSERVATIONS": _bullets(_day_observations(total, judged)),
        "MISTAKES": _bullets(map(_mistake, mistakes)),
        "TOMORROW": _bullets(_advice(total, THIN_DAY)),
    }
    return day, await _report(services, f"DAILY SUMMARY: {day}", sections, total)


async def weekly(services: Services, last_day: dt.date | None) -> tuple[dt.date, str]:
    """Of the seven days to `last_day`: by default the latest Sunday, which may be today."""
    today = _today(services)
    last_day = last_day or today - dt.timedelta(days=today.isoweekday() % 7)
    period = Selection.model_construct(since=last_day - dt.timedelta(days=6), until=last_day)
    summary = await summarize(services, period)
    total = summary.total()
    streaks = f"Longest: {summary.longest_wins} won, {summary.longest_losses} lost in a row."
    sections = {
        "PERFORMANCE": await _performance(services, period, summary),
        "STATUS": _status(summary, THIN_WEEK),
        "STRATEGY BREAKDOWN": _groups(summary, "strategy"),
        "SESSION PATTERNS": _groups(summary, "session"),
        "DAY OF WEEK": _groups(summary, "weekday"),
        "AGREEMENT WITH THE DESK": _groups(summary, "desk"),
        "STREAKS": [streaks] if total.trades else [],
        "KEY OBSERVATIONS": _bullets(_period_observations(summary))[:4],
        "NEXT WEEK": _bullets(_advice(total, THIN_WEEK)),
    }
    title = f"WEEKLY SUMMARY: {period.since} to {last_day}"
    return last_day, await _report(services, title, sections, total)


async def monthly(services: Services, year: int | None, month: int | None) -> tuple[dt.date, str]:
    """The month's first day, and its report. By default this month, of this year."""
    today = _today(services)
    first = dt.date(year or today.year, month or today.month, 1)
    last = first.replace(day=calendar.monthrange(first.year, first.month)[1])

    async def between(start: int, end: int) -> Summary:
        days = Selection(
            since=first.replace(day=start), until=first.replace(day=min(end, last.day))
        )
        return await summarize(services, days)

    summary = await between(1, last.day)
    total, weeks = summary.total(), []
    for start in range(1, last.day + 1, 7):
        if (week := (await between(start, start + 6)).total()).trades:
            weeks.append(
                f"Days {start} to {min(start + 6, last.day)}: {one_line(Results.of(week))}"
            )
    halves = [(await between(*days)).by("strategy") for days in ((1, 15), (16, last.day))]
    sections = {
        "PERFORMANCE": await _performance(services, Selection(since=first, until=last), summary),
        "STATUS": _status(summary, THIN_MONTH),
        "WEEKLY TRENDS": _bullets(weeks),
        "STRATEGY BREAKDOWN": _groups(summary, "strategy", "month"),
        "STRATEGY EVOLUTION": _bullets(_evolution(*halves))[:MAX_GROUP_LINES],
        "SESSION PATTERNS": _groups(summary, "session"),
        "AGREEMENT WITH THE DESK": _groups(summary, "desk"),
        "KEY OBSERVATIONS": _bullets(_period_observations(summary))[:4],
        "NEXT MONTH": _bullets(_advice(total, THIN_MONTH)),
    }
    return first, await _report(services, f"MONTHLY SUMMARY: {first:%Y-%m}", sections, total)


def _evolution(early: Mapping[str, Tally], late: Mapping[str, Tally]) -> Iterator[str]:
    for name, before in early.items():
        if after := late.get(name):
            yield (
                f"{name} won {before.wins} of {before.trades} up to the 15th, and {after.wins} of "
                f"{after.trades} after it."
            )


def _today(services: Services) -> dt.date:
    return services.now().astimezone(dt.UTC).date()


async def _report(
    services: Services, title: str, sections: dict[str, list[str]], total: Tally
) -> str:
    blocks = ["\n".join([f"{name}:", *lines]) for name, lines in sections.items() if lines]
    report = "\n\n".join([f"=== {title} ===", *blocks])
    if total.trades and (added := await commentary(services, report)):
        return f"{report}\n\n{added}"
    return report


async def _performance(services: Services, period: Selection, summary: Summary) -> list[str]:
    where, values = period.where("timestamp")
    [(opened,)] = await services.get(JournalStore).db.read(
        f"SELECT count(*) FROM trades WHERE {where}", values
    )
    total = summary.total()
    lines = [
        f"Trades: {total.trades} | Winners: {total.wins} | Losers: {total.losses} | "
        f"Opened: {opened}"
    ]
    if total.trades:
        lines.append(f"Net P&L: {money(total.net)} | Win Rate: {total.win_rate:.1%}")
    if total.mean_r is not None:
        lines.append(f"Avg R: {total.mean_r:z.2f} (from {total.trades_with_r} of {total.trades})")
    if total.profit_factor is not None:
        lines.append(f"Profit Factor: {total.profit_factor:.2f}")
    return lines


def _status(summary: Summary, enough: int) -> list[str]:
    closed = summary.total().trades
    thin = f"Too few closed trades to judge: {closed}." if closed else "No trades closed."
    return ([thin] if closed < enough else []) + summary.warnings()


def _day_observations(total: Tally, judged: Sequence[Row]) -> Iterator[str]:
    if total.trades < THIN_DAY:
        return
    if judged and (sure := sum(row["confidence"] for row in judged) / len(judged)) > 0.8:
        won = sum(row["pnl"] > 0 for row in judged)
        yield f"Mean confidence was {sure:.2f}, and {won} of those {len(judged)} trades won."
    if not 0.4 <= (rate := total.wins / total.trades) <= 0.6:
        yield f"A {'high' if rate > 0.6 else 'low'} win rate: {total.wins} of {total.trades}."
    if total.mean_r is not None and total.mean_r < 0:
        yield f"The mean result was negative, at {total.mean_r:.2f} R."


def _period_observations(summary: Summary) -> Iterator[str]:
    total = summary.total()
    if summary.longest_losses >= 3:
        yield f"{summary.longest_losses} trades lost in a row."
    if total.payoff is not None and total.payoff < 1:
        yield f"The average win was smaller than the average loss: payoff {total.payoff:.2f}."
    for name, tally in summary.by("strategy").items():
        if tally.trades >= 3 and tally.wins / tally.trades <= 0.3:
            yield f"{name} won {tally.wins} of {tally.trades}."


def _mistake(row: Row) -> str:
    words = f" {fence(clip(row['words'], 200))}" if row["words"] else ""
    return f"{row['id']}: {money(row['pnl'])} at confidence {row['confidence']:.2f}.{words}"


def _advice(total: Tally, enough: int) -> Iterator[str]:
    if total.trades < enough:
        yield "Change nothing on this little evidence."
        return
    seldom_won = total.wins < total.trades / 2
    small_reward = total.mean_r is not None and total.mean_r < 1
    if seldom_won:
        yield "Fewer than half won. Check each entry against its strategy's rules."
    if small_reward:
        yield "The mean result was less than the amount risked. Review stops and targets."
    if not (seldom_won or small_reward):
        yield "No rule calls for a change." if total.net >= 0 else "Losses outweighed the wins."


def _groups(summary: Summary, dimension: str, span: str = "week") -> list[str]:
    lines = []
    for name, tally in summary.by(dimension).items():
        rate, mark = tally.wins / tally.trades, ""
        if dimension == "strategy" and tally.trades >= THIN_WEEK and not 0.35 < rate < 0.6:
            mark = f"; a {'strong' if rate >= 0.6 else 'weak'} {span} by win rate"
        lines.append(f"{name}: {one_line(Results.of(tally))}{mark}")
    if len(lines) > MAX_GROUP_LINES:
        lines[MAX_GROUP_LINES:] = [f"and {len(lines) - MAX_GROUP_LINES} more"]
    return _bullets(lines)


def _bullets(lines: Iterable[str]) -> list[str]:
    return [f"- {line}" for line in lines]
