"""What the stages' rules read. A run whose briefs nobody reads gathers nothing else.

tests/bench/test_rule_inputs.py fails if a rule comes to read more.
"""

from ...market.catalogue.events import EARNINGS_FACTS
from ...market.catalogue.fundamentals import FUNDAMENTAL_FACTS
from ...market.catalogue.industries import FUND_FACTS
from ...market.catalogue.macro import MACRO_FACTS
from ...market.catalogue.news import NEWS_FACTS, SENTIMENT_FACTS
from ...market.catalogue.signals import EXPOSURE_FACTS, SIGNAL_FACTS
from ...market.catalogue.technical import TECHNICAL_FACTS
from ...market.catalogue.valuation import CASE_FACTS, OWN_HISTORY_FACTS, VALUATION_FACTS

GROUPS = (
    TECHNICAL_FACTS,
    EXPOSURE_FACTS,
    EARNINGS_FACTS,
    FUNDAMENTAL_FACTS,
    FUND_FACTS,
    VALUATION_FACTS,
    OWN_HISTORY_FACTS,
    NEWS_FACTS,
    SENTIMENT_FACTS,
    MACRO_FACTS,
)
# At a long horizon, odds and levels come from the slow volatilities, and value bounds the call.
INVESTING_GROUPS = (*GROUPS, SIGNAL_FACTS, CASE_FACTS)
# Modules of `evidence`. A backtest brings its own position, and has no champion.
PROVIDERS = ("memory", "swing")
