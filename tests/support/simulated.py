"""Seeded markets and callers with a known skill, many at once, for the statistics to judge."""

import datetime as dt

import numpy as np

from tickerdesk.bench.backtest.metrics import difference
from tickerdesk.core.facts import Fact
from tickerdesk.memory.champions import Rule
from tickerdesk.memory.judging import edge_over_luck
from tickerdesk.memory.luck import GrowingSample
from tickerdesk.review.cases import RuleCase
from tickerdesk.review.evaluation import blockers_of, measure

YEAR, MONTH, HORIZON = 252, 21, 10
DRIFTS = {"flat": 0.0, "rising": 0.25}
UNSKILLED = ("coin", "always Buy", "always Hold", "always Sell", "trend follower")
_TREND = 50


def daily_moves(dice, worlds, sessions, tickers, drift=0.0):
    """Log returns with fat tails and spells of high volatility, correlated at about 0.4."""
    shape = (worlds, sessions)
    spells = dice.lognormal(-0.1, 0.35, (worlds, sessions // MONTH + 1)).repeat(MONTH, axis=1)
    common = 0.010 * dice.standard_t(5, (*shape, 1)) * np.sqrt(0.6)
    own = 0.012 * dice.standard_t(5, (*shape, tickers)) * np.sqrt(0.6)
    return (common + own) * spells[:, :sessions, None] + drift / YEAR


class Callers:
    """In each world, a ten-session call on each ticker, every so many sessions."""

    def __init__(self, seed, worlds, tickers, drift, every, years=2):
        self.dice, self.sessions = np.random.default_rng(seed), years * YEAR
        level = daily_moves(self.dice, worlds, _TREND + self.sessions + 1, tickers, drift).cumsum(1)
        days = np.arange(0, self.sessions - HORIZON + 1, every)
        now = level[:, days + _TREND]
        self.changes = np.expm1(level[:, days + _TREND + HORIZON] - now).reshape(worlds, -1)
        self.trends = np.sign(now - level[:, days]).reshape(worlds, -1)
        so_far = now.cumsum(axis=1) / np.arange(1, len(days) + 1)[:, None]
        self.dips = np.sign(so_far - now).reshape(worlds, -1)
        self.starts = days.repeat(tickers)

    def sides(self, caller):
        """`caller` is one of UNSKILLED, "dip buyer", or a true hit rate."""
        throws = self.dice.random(self.changes.shape)
        if caller == "coin":
            return np.sign(throws - 0.5)
        if caller == "trend follower":
            return self.trends
        if caller == "dip buyer":
            return self.dips
        if caller in UNSKILLED:
            return np.full(throws.shape, {"always Buy": 1.0, "always Sell": -1.0}.get(caller, 0.0))
        return np.sign(self.changes) * np.sign(caller - throws)

    def ever_better(self, caller):
        """The share of worlds in which any monthly look says "better than luck"."""
        sides, found = self.sides(caller), np.zeros(len(self.changes), bool)
        for today in range(MONTH, self.sessions + 1, MONTH):
            starts = self.starts[self.starts + HORIZON <= today].tolist()
            calls = len(starts)
            sample = GrowingSample([(day, day + HORIZON) for day in starts], [HORIZON] * calls)
            scored = sides[:, :calls], self.changes[:, :calls]
            if judged := edge_over_luck(sample, *scored, kinds=[0] * calls):
                found |= judged[1] > 0
        return found.mean()


def intervals_that_exclude_zero(seed, worlds, sessions, stay):
    """A strategy is in or out at random in a flat market, and keeps its side by chance `stay`."""
    dice = np.random.default_rng(seed)
    market = np.expm1(daily_moves(dice, worlds, sessions, 1)[..., 0])
    inside = (dice.random(market.shape) > stay).cumsum(axis=1) % 2
    verdicts = [difference([pair]).verdict for pair in zip(market * inside, market, strict=True)]
    return np.mean([verdict != "within chance" for verdict in verdicts])


def rules_that_pass(seed, worlds, cases, harm, drift=0.0):
    """Buys on two tickers every ten sessions. The rule bars 30%, which return `harm` less."""
    dice, day = np.random.default_rng(seed), dt.date(2020, 1, 1)
    rule = Rule(family="hot", effect="no_buy", when=[{"fact": "omen", "op": "above", "value": 0.5}])
    facts = [{"omen": Fact("omen", "", "test", "test", day, value)} for value in (0.0, 1.0)]
    moves = daily_moves(dice, worlds, cases // 2 * HORIZON, 2, drift)
    gains = np.expm1(moves.reshape(worlds, -1, HORIZON, 2).sum(axis=2)).reshape(worlds, -1)
    barred = dice.random(gains.shape) < 0.3
    made, passed = dt.datetime(2020, 1, 1), 0
    spans = [(n // 2, n // 2 + 1) for n in range(cases)]
    for world in zip((gains - harm * (barred - 0.3)).tolist(), barred.tolist(), strict=True):
        tried = [
            RuleCase("run", day, made, "BUY", gain, min(gain, 0), True, facts[bar], span, HORIZON)
            for gain, bar, span in zip(*world, spans, strict=True)
        ]
        passed += not blockers_of(measure(rule, None, tried))
    return passed / worlds
