"""A rebalance as data and as Markdown, with the keys that TradingAgents' users parse."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from ..core.facts import format_price
from ..core.formats.markdown import table
from ..core.ratings import ACTION_OF, Rating
from .allocation import STYLES, StyleName, Target
from .ledger import Ledger, LedgerEntry
from .money import ZERO, Costs, exact, format_money, format_shares, number
from .pricing import Moment, Quotes, abridged
from .rebalance_risk import risk_change, risk_change_text
from .risk_model import RiskModel

_LIMITS = ("max_positions", "cash_reserve", "slot", "position_cap", "min_trade_size")


@dataclass(frozen=True)
class Signal:
    rating: Rating
    confidence: float | None = None
    # Of a decision by the desk: its date, and who made it.
    decided: dt.date | None = None
    driver: str | None = None
    # Of the cash to spend, or of the holding to sell.
    size_pct: float | None = None
    # Why it is not to be traded, and what to know if it is.
    objection: str | None = None
    caveats: Sequence[str] = ()


@dataclass(frozen=True)
class Worksheet:
    depot_id: str
    style: StyleName
    moment: Moment
    signals: Mapping[str, Signal]
    quotes: Quotes
    model: RiskModel
    costs: Costs
    before: Ledger
    ledger: Ledger
    # Where the entries of `ledger` that are not yet stored begin.
    start: int
    targets: Mapping[str, Target]
    refused: Mapping[str, str]
    warnings: list[str]
    trades: list[LedgerEntry] = field(default_factory=list)

    def report(self, executed: bool) -> dict[str, Any]:
        before, after = (each.value(self.quotes.prices) for each in (self.before, self.ledger))
        trades = [_trade(entry, "executed" if executed else "proposed") for entry in self.trades]
        limits = {name: number(exact(getattr(STYLES[self.style], name))) for name in _LIMITS}
        currency = self.ledger.currency
        summary = (
            f"{'Executed' if executed else 'Preview only, nothing stored:'} {len(trades)} paper "
            f"trade(s), {len(self.refused)} rejected. Equity {before.equity:,.2f} to "
            f"{format_money(after.equity, currency)}; cash {before.cash:,.2f} to "
            f"{format_money(after.cash, currency)}."
        )
        risk, risk_warnings = risk_change(self.model, before, after, currency)
        warnings = [*self.warnings, *self._other_sizes(), *self._limits_still_broken()]
        details = {
            "style": self.style,
            "depot_id": self.depot_id,
            "date": self.moment.day.isoformat(),
            "currency": currency,
            "executed": executed,
            "already_executed": False,
            "universe": list(self.signals),
            "style_params": limits | asdict(self.costs),
            "signals": {ticker: _signal(signal) for ticker, signal in self.signals.items()},
            "allocation": {ticker: self._target(ticker) for ticker in self.targets},
            "trades_executed": trades if executed else [],
            "trades_proposed": [] if executed else trades,
            "rejected_orders": [self._rejection(ticker) for ticker in self.refused],
            "pre_snapshot": self._snapshot(self.before),
            "post_snapshot": self._snapshot(self.ledger),
            "equity_change": number(after.equity - before.equity, 2),
            "risk": risk,
            "warnings": [*warnings, *risk_warnings],
        }
        return {
            "generated_at": self.moment.now.isoformat(timespec="seconds"),
            "style": self.style,
            "depot_id": self.depot_id,
            "summary": summary,
            "details": details,
        }

    def _target(self, ticker: str) -> dict[str, Any]:
        target = self.targets[ticker]
        return {
            "raw_weight": number(target.raw_weight, 4),
            "target_weight": number(target.target_weight, 4),
            "target_shares": number(target.target_shares),
            "current_shares": number(target.current_shares),
            "delta": number(target.delta),
            "price": number(target.price),
            "price_date": self.quotes.by_ticker[ticker].date.isoformat(),
            "note": target.note,
        }

    def _rejection(self, ticker: str) -> dict[str, Any]:
        action = ACTION_OF[self.signals[ticker].rating]
        return {
            "symbol": ticker,
            "side": None if action == "HOLD" else action.lower(),
            "quantity": 0,
            "status": "rejected",
            "message": self.refused[ticker],
        }

    def _snapshot(self, ledger: Ledger) -> dict[str, Any]:
        valuation = ledger.value(self.quotes.prices)
        positions = {
            ticker: {
                "shares": number(ledger.shares(ticker)),
                "price": number(value / ledger.shares(ticker)),
                "market_value": number(value, 2),
            }
            for ticker, value in valuation.values.items()
        }
        equity = number(valuation.equity, 2)
        return {"equity": equity, "cash": number(ledger.cash), "positions": positions}

    def _other_sizes(self) -> list[str]:
        """Where a decision says to sell another part of a holding than the style does."""
        notes = []
        for ticker, target in self.targets.items():
            signal = self.signals[ticker]
            if ACTION_OF[signal.rating] == "SELL" and signal.size_pct and target.current_shares:
                sold = float(-100 * target.delta / target.current_shares)
                if abs(sold - signal.size_pct) > max(5, 100 / target.current_shares):
                    notes.append(
                        f"The {signal.rating} on {ticker} says to sell {signal.size_pct:g}%, and "
                        f"the {self.style} style sells {sold:z.0f}%."
                    )
        return abridged(notes)

    def _limits_still_broken(self) -> list[str]:
        style, after = STYLES[self.style], self.ledger.value(self.quotes.prices)
        broken = []
        if len(after.values) > style.max_positions:
            broken.append(f"{len(after.values)} positions, against {style.max_positions}")
        if round(cash := after.share_of(after.cash), 3) < style.cash_reserve:
            broken.append(f"cash of {cash:.1%}, against a reserve of {style.cash_reserve:.0%}")
        broken += [
            f"{ticker} at {weight:.1%}, against a cap of {style.position_cap:.0%}"
            for ticker in after.values
            if round(weight := after.weight(ticker), 3) > style.position_cap
        ]
        return [f"Holdings that stay leave the depot with {'; '.join(broken)}."] if broken else []


def rebalance_text(report: Mapping[str, Any]) -> str:
    details = report["details"]
    title = f"## Rebalance of depot {report['depot_id']} on {details['date']}, {report['style']}"
    header = (
        "Ticker",
        "Rating",
        f"Price, {details['currency']}",
        "As of",
        "Held",
        "Trade",
        "Target",
        "Note",
    )
    rows = [
        (
            ticker,
            _rating_text(details["signals"][ticker]),
            format_price(target["price"]),
            target["price_date"],
            format_shares(exact(target["current_shares"])),
            _trade_text(target["delta"]),
            f"{target['target_weight']:.2%}",
            target["note"] or "",
        )
        for ticker, target in details["allocation"].items()
    ]
    rejected = abridged([f"Rejected: {order['message']}" for order in details["rejected_orders"]])
    notes = [f"Note: {warning}" for warning in details["warnings"]]
    trades = table(header, rows, padded=True) if rows else ""
    # A report that was stored in format 1 has no risk.
    risk = risk_change_text(details.get("risk"), details["currency"])
    return "\n\n".join(filter(None, [title, report["summary"], trades, *rejected, risk, *notes]))


def _signal(signal: Signal) -> dict[str, Any]:
    stored = {"decision_date": str(signal.decided), "driver": signal.driver}
    conviction = "HIGH" if signal.rating in ("Buy", "Sell") else "MEDIUM"
    given = {"rating": signal.rating, "signal": ACTION_OF[signal.rating], "confidence": conviction}
    return given | (stored if signal.decided else {})


def _trade(entry: LedgerEntry, status: str) -> dict[str, Any]:
    price = entry.price or ZERO
    return {
        "symbol": entry.ticker,
        "side": entry.kind,
        "quantity": number(abs(entry.shares)),
        "status": status,
        "message": f"{_trade_text(number(entry.shares))} at {format_price(float(price))}",
        "fill_price": number(price),
        "fee": number(entry.fee),
    }


def _rating_text(signal: Mapping[str, Any]) -> str:
    origin = ", ".join(filter(None, (signal.get("decision_date"), signal.get("driver"))))
    return f"{signal['rating']} ({origin})" if origin else signal["rating"]


def _trade_text(delta: float) -> str:
    return f"{'buy' if delta > 0 else 'sell'} {format_shares(abs(exact(delta)))}" if delta else ""
