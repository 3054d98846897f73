"""From a report, or a run of our own, to a stored packet."""

import datetime as dt
import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import anyio.to_thread

from ..agents.engine.decision import decision_of
from ..agents.engine.store import RunStore
from ..agents.record.answers import points_in
from ..agents.record.run import Run
from ..agents.record.stage import Phase
from ..agents.reports.markdown import full_report, in_order
from ..core.asof import parse_date
from ..core.checks.verdict import MARK
from ..core.errors import BadInput, clip
from ..core.services import Services
from ..core.tickers import parse_ticker
from ..market.catalogue.technical import ATR_14_PCT, CLOSE, RETURN_1M, RSI_14, SMA_50, SMA_200
from . import audit, notes
from .decision import rating_of, readings_of, terms_of, typed_terms
from .errors import Refused
from .packet import Mode, Packet, PacketHeader, clean, clean_all, header
from .report import ParsedReport, parse_report, read_file
from .sentences import sentences
from .store import PacketStore

_READINGS = (CLOSE, RSI_14, SMA_50, SMA_200, ATR_14_PCT, RETURN_1M)


async def ingest_file(
    services: Services, path: Path, ticker: str | None, date: str | None
) -> Packet:
    encoding = services.settings.file_encoding
    file = await anyio.to_thread.run_sync(read_file, path.expanduser(), encoding)
    warnings = file.warnings(path.name)
    return await ingest_text(services, file.text, ticker, date, name=path.name, warnings=warnings)


async def ingest_text(
    services: Services,
    text: str,
    ticker: str | None,
    date: str | None,
    *,
    name: str | None = None,
    mode: Mode = "report_only",
    provider: str | None = None,
    warnings: Sequence[str] = (),
) -> Packet:
    def build() -> Packet:
        day = None if date is None else parse_date(date, "The analysis date")
        report = parse_report(services.settings, text, day)
        symbol, day = _ticker_and_date(report, ticker, day, services.now())
        source = "tickerdesk" if report.is_ours else "tradingagents"
        terms = terms_of(report)
        return _assemble(
            header(source, symbol, str(day), mode, services.now()),
            text,
            "\n".join(section.text for section in report.sections),
            notes.evidence_in(report),
            notes.risks_in(report),
            provider=provider,
            report_path=name,
            rating=rating_of(report),
            terms=terms,
            readings=readings_of(report),
            unsourced_figures=audit.unsourced_figures(report, terms),
            later_dates=audit.later_dates(report, day),
            warnings=[*warnings, *notes.gaps_in(report)],
        )

    return await services.get(PacketStore).add(await anyio.to_thread.run_sync(build))


async def ingest_run(
    services: Services,
    run_id: str,
    ticker: str | None = None,
    date: str | None = None,
    mode: Mode = "report_only",
) -> Packet:
    """A run's answers are typed and already checked, so nothing is read back from its prose."""
    run, settings = await services.get(RunStore).load(run_id), services.settings
    if (decision := decision_of(run)) is None:
        raise BadInput(f"{run_id} is {run.status}, and has no decision to review. Finish it first.")
    day = None if date is None else parse_date(date, "The analysis date")
    _ticker_and_date(ParsedReport([], run.ticker, run.date), ticker, day, services.now())
    store = services.get(PacketStore)
    # A packet's id is a hash of the report, whose wording differs between releases.
    if earlier := await store.of_run(run.run_id, mode):
        return earlier
    # Redacted before anything is cut short: half a secret is not recognised.
    decision, text = clean_all(settings, decision), full_report(run)
    claims, against, unverified = clean_all(settings, _claims(run, decision["action"]))
    packet = _assemble(
        header("tickerdesk", run.ticker, str(run.date), mode, services.now()),
        text,
        clean(settings, text),
        [decision["executive_summary"], decision["thesis"], *claims[:6]],
        [*against[:3], *decision["invalidation"]],
        provider=decision["model"] or decision["driver"],
        run_id=run.run_id,
        report_path=None,
        rating=decision["rating"],
        terms=typed_terms(decision),
        readings={name: value for name in _READINGS if (value := run.value(name)) is not None},
        unsourced_figures=[clip(each, 300) for each in unverified[: audit.MOST]],
        later_dates=audit.later_dates(parse_report(settings, text, None), run.date),
        warnings=[clip(clean(settings, warning), 300) for warning in run.warnings[:8]],
    )
    return await store.add(packet)


def _claims(run: Run, action: str) -> list[list[str]]:
    """The analysts' verified claims, those that go against the call, and all that failed."""
    opposed = "bullish" if action == "SELL" else "bearish"
    claims, against, unverified = [], [], []
    for stage, entry in in_order(run):
        unverified += [f'the withheld claim "{claim.text}"' for claim in entry.withheld]
        for value in entry.marked.values():
            prose = value if isinstance(value, str) else "\n".join(value)
            unverified += [f'"{each}"' for each in sentences(prose) if MARK in each]
        if stage.phase == Phase.ANALYSIS:
            for _, index, point in points_in(stage.read(entry)):
                line = f"{stage.title}: {point.text} ({', '.join(point.facts)})"
                if getattr(point, "direction", None) == opposed:
                    against.append(line)
                elif index < 2:
                    claims.append(line)
    return [claims, against, unverified]


def _ticker_and_date(
    report: ParsedReport, ticker: str | None, day: dt.date | None, now: dt.datetime
) -> tuple[str, dt.date]:
    own = report.ticker if report.ticker and re.fullmatch(r"[!-~]+", report.ticker) else None
    named, day = ticker or own, day or report.date
    if named is None or day is None:
        what = "ticker" if named is None else "analysis date"
        raise Refused("bad_input", f"The report does not state its {what}. Give the {what}.")
    symbol = parse_ticker(named)
    # Chinese reports leave out the exchange: 600519 for 600519.SS.
    if own and parse_ticker(own) not in (symbol, symbol.rpartition(".")[0]):
        raise Refused(
            "report_mismatch", f"The report is on {own}, not {symbol}. Correct the ticker."
        )
    if report.date not in (None, day):
        raise Refused("report_mismatch", f"The report is for {report.date}, not {day}. Correct it.")
    if day > now.date() + dt.timedelta(days=1):
        raise Refused("bad_input", f"The analysis date {day} is in the future. Correct it.")
    return symbol, day


def _assemble(
    head: PacketHeader,
    original: str,
    redacted: str,
    evidence: list[str],
    risks: list[str],
    **found: Any,
) -> Packet:
    digest = hashlib.sha256(original.encode(errors="replace")).hexdigest()
    identity = f"{digest} {head.ticker} {head.analysis_date} {head.mode} {found.get('run_id')}"
    lines = [line.strip() for line in redacted.splitlines() if line.strip()]
    packet = Packet(
        **dict(head),
        **found,
        packet_id=f"packet-{hashlib.sha256(identity.encode()).hexdigest()[:12]}",
        report_sha256=digest,
        report_excerpt=clip("\n".join(lines[:12]), 900),
        evidence_summary=[notes.stated(found["rating"], found["terms"]), *evidence],
        risk_notes=risks or ["The report names no risk."],
        reviewer_questions=[],
        challenger_questions=[],
    )
    packet.risk_notes += notes.flaws_of(packet)
    packet.reviewer_questions = notes.reviewer_questions(packet)
    packet.challenger_questions = notes.challenger_questions(packet, risks)
    return packet
