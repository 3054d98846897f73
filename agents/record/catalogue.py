"""The declarations of the facts that the desk itself adds to a run, and the whole catalogue."""

from functools import lru_cache

from ...core import periods
from ...core.catalogue import Catalogue, FactGroup, Unit
from ...market.catalogue import MARKET_CATALOGUE
from ...portfolio.catalogue import DEPOT, SCREEN_FACTS
from ...portfolio.risk_catalogue import DEPOT_RISK, OPEN_CALLS
from .document_facts import FILING_FACTS

ODDS = FactGroup("Odds of a Hold", topic="odds")
HOLD_BAND = ODDS.fact(
    "hold_band_pct",
    "Largest move that leaves a Hold right",
    Unit.PERCENT,
    periods.HORIZON,
    names="hold band, neutral band, band",
)
HOLD_CHANCE = ODDS.fact(
    "hold_chance_pct",
    "Chance that a Hold is right by luck",
    Unit.PERCENT,
    periods.HORIZON,
    names="chance of a right Hold, hold chance, hold odds, chance",
)
TYPICAL_MOVE = ODDS.fact(
    "typical_move_pct",
    "One standard deviation of the return, at a long horizon",
    Unit.PERCENT,
    periods.HORIZON,
    names="typical move, typical swing, standard deviation",
)

SWING_GATES = FactGroup("Swing gates", topic="swing")
SWING_PERMITTED = SWING_GATES.fact(
    "swing_permitted", "Trades that the regime permits", Unit.TEXT, names="permitted trades"
)
SWING_EARNINGS_CHECK = SWING_GATES.fact(
    "swing_earnings_check",
    "Whether results fall inside the longest hold",
    Unit.TEXT,
    names="earnings check",
)
SWING_MIN_REWARD_TO_RISK = SWING_GATES.fact(
    "swing_min_reward_to_risk",
    "Least reward over risk",
    Unit.MULTIPLE,
    names="minimum reward to risk, required reward to risk",
)
SWING_MIN_CONVICTION = SWING_GATES.fact(
    "swing_min_conviction",
    "Least conviction",
    Unit.NUMBER,
    names="minimum conviction, conviction threshold",
    decimals=2,
)
SWING_MAX_HOLDING_DAYS = SWING_GATES.fact(
    "swing_max_holding_days",
    "Longest hold, in sessions",
    Unit.NUMBER,
    names="maximum holding period, longest hold, holding cap",
)
SWING_MAX_ENTRY_DISTANCE = SWING_GATES.fact(
    "swing_max_entry_distance",
    "Furthest that an entry may be from the market",
    Unit.PRICE_GAP,
    names="maximum entry distance, entry limit",
)

PROPOSALS = FactGroup("A stage's own numbers", topic="{owner}")
_OWNERS = {"owner": "trader|manager|swing_trader"}
ENTRY_PRICE = PROPOSALS.family(
    "{owner}.entry_price",
    "Proposed entry",
    Unit.PRICE,
    names="entry, entry price, enter at, buy at, limit price",
    parts=_OWNERS,
)
STOP_LOSS = PROPOSALS.family(
    "{owner}.stop_loss",
    "Proposed stop",
    Unit.PRICE,
    names="stop, stop loss, stop price, stop level",
    parts=_OWNERS,
)
STOP_DISTANCE = PROPOSALS.family(
    "{owner}.stop_loss_distance_pct",
    "Distance from the entry to the stop",
    Unit.PERCENT,
    names="stop distance, distance to the stop, downside, risk, stop",
    parts=_OWNERS,
)
PRICE_TARGET = PROPOSALS.family(
    "{owner}.price_target",
    "Proposed target",
    Unit.PRICE,
    names="target, price target, target price, take profit, objective",
    parts=_OWNERS,
)
TARGET_DISTANCE = PROPOSALS.family(
    "{owner}.price_target_distance_pct",
    "Distance from the entry to the target",
    Unit.PERCENT,
    names="target distance, distance to the target, upside, reward, target",
    parts=_OWNERS,
)
SIZE = PROPOSALS.family(
    "{owner}.size_pct",
    "Share of cash to spend, or of the holding to sell",
    Unit.PERCENT,
    names="size, position size, sizing, of cash, of the holding",
    parts={"owner": "trader|manager"},
)
STOP_IN_ATRS = PROPOSALS.family(
    "{owner}.stop_in_atrs",
    "Distance to the stop in average true ranges",
    Unit.MULTIPLE,
    names="stop in ATRs, ATRs, average ranges",
    parts=_OWNERS,
)
REWARD_TO_RISK = PROPOSALS.family(
    "{owner}.reward_to_risk",
    "Distance to the target over distance to the stop",
    Unit.MULTIPLE,
    names="reward to risk, reward/risk, risk-reward, risk/reward, R/R, payoff ratio",
    parts=_OWNERS,
)
RISK_SIZE = PROPOSALS.family(
    "{stage}.size_pct.{n}",
    "Size proposed by a risk analyst in round n",
    Unit.PERCENT,
    names="size, position size, sizing, of cash, of the holding",
    topic="risk",
    parts={"stage": r"\w+_analyst"},
)
SWING_TRADE = FactGroup("The swing trade", topic="swing_trader")
SWING_CONVICTION = SWING_TRADE.fact(
    "swing_trader.conviction",
    "The swing trader's conviction",
    Unit.NUMBER,
    names="swing conviction, conviction, confidence",
    decimals=2,
)

FORMULAS = FactGroup("Formulas", topic="calc")
CALCULATED = FORMULAS.family(
    "calc.{name}",
    "A figure that the server computes from an answer's formula",
    Unit.NUMBER,
    names="calculation, formula",
)

MEMORY = FactGroup("Memory", topic="feedback")
_STRETCHES = {"stretch": "short|long"}
FEEDBACK_RETURN = MEMORY.family(
    "feedback.{stretch}_return",
    "Mean return of the desk's last directional calls on the ticker",
    Unit.PERCENT,
    names="mean return of past calls, past calls, recent calls, track record",
    signed=True,
    parts=_STRETCHES,
)
FEEDBACK_DRAWDOWN = MEMORY.family(
    "feedback.{stretch}_drawdown",
    "Worst move against those calls",
    Unit.PERCENT,
    names="worst move against past calls, adverse move",
    signed=True,
    parts=_STRETCHES,
)
FEEDBACK_ANALYSTS = MEMORY.fact(
    "feedback.analysts",
    "How often each analyst was right lately on the ticker",
    Unit.TEXT,
    names="analysts' record, hit rate",
)
EARLIER_CALLS = MEMORY.family(
    "earlier_calls.{stage}",
    "The desk's last calls on the ticker",
    Unit.TEXT,
    names="earlier calls, previous calls, last call",
    topic="memory.{stage}",
)
LESSON = MEMORY.family(
    "lesson.{stage}.{n}",
    "One of the stage's own scored calls, with its lesson",
    Unit.QUOTED,
    names="lesson, past call",
    topic="memory.{stage}",
)
REFLECTION = MEMORY.family(
    "reflection.{note}",
    "A written lesson that matches this run",
    Unit.QUOTED,
    names="reflection, lesson",
    topic="memory.{stage}",
)
NOTE = MEMORY.family(
    "note.{stage}.{note}", "A note on the ticker", Unit.QUOTED, names="note", topic="memory.{stage}"
)
PROFILE = MEMORY.family(
    "profile.{note}", "The user's profile", Unit.QUOTED, names="profile, preferences"
)
MACRO_NOTE = MEMORY.family(
    "macro_note.{n}",
    "A note on a recent week's backdrop",
    Unit.QUOTED,
    names="macro note",
    topic="macro_notes",
)

RULES = FactGroup("Champion rules", topic="champions")
CHAMPION = RULES.family(
    "champion.{family}",
    "A rule that the user promoted",
    Unit.TEXT,
    names="champion rule, binding rule",
)

LOOKED_UP = FactGroup("Texts that were looked up", topic="wiki")
WIKI_PASSAGE = LOOKED_UP.family(
    "wiki.{passage}", "A passage of a wiki article", Unit.QUOTED, names="wiki, study, paper"
)
WEB_PAGE = LOOKED_UP.family(
    "web.{n}",
    "A result of the researcher's web search",
    Unit.QUOTED,
    names="web result, article, story",
    topic="web",
)

CATALOGUE = Catalogue(
    [
        *MARKET_CATALOGUE.groups,
        DEPOT,
        DEPOT_RISK,
        OPEN_CALLS,
        SCREEN_FACTS,
        ODDS,
        SWING_GATES,
        PROPOSALS,
        SWING_TRADE,
        FORMULAS,
        MEMORY,
        RULES,
        FILING_FACTS,
        LOOKED_UP,
    ]
)


@lru_cache(maxsize=4096)
def is_proposal(fact_id: str) -> bool:
    return any(family.includes(fact_id) for family in PROPOSALS.families)
