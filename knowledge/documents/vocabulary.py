"""A trader's words, and those that filings use for the same things."""

import re
from dataclasses import dataclass
from typing import Literal

Statement = Literal["income", "balance", "cash"]
STATEMENT_TITLES: dict[Statement, str] = {
    "income": r"statements? of (?:consolidated )?(?:income|operations|earnings|profit or loss|loss)"
    r"|income statements?|profit and loss|\bp&l\b",
    "balance": r"balance sheets?|statements? of (?:consolidated )?financial (?:position|condition)",
    "cash": r"statements? of (?:consolidated )?cash ?flows?|cash ?flows? statements?",
}


@dataclass(frozen=True)
class Concept:
    asked_as: re.Pattern[str]
    # Each line that it takes, as that line's several names.
    lines: tuple[tuple[str, ...], ...]
    # Where those lines stand.
    statements: tuple[Statement, ...]


def _concept(asked_as: str, *lines: str, on: tuple[Statement, ...] = ()) -> Concept:
    names = tuple(tuple(line.split(", ")) for line in lines)
    return Concept(re.compile(rf"\b(?:{asked_as})s?\b", re.IGNORECASE), names, on)


_REVENUE = "revenue, net sales, total sales, sales to customers, turnover"
_COST = "cost of sales, cost of revenue, cost of goods sold, cost of products, cost of services"
_GROSS = "gross profit, gross margin"
_OPERATING = (
    "operating income, income from operations, operating profit, earnings from operations, "
    "operating earnings, loss from operations, operating loss"
)
_PROFIT = "net income, net earnings, net loss, profit for the year, profit for the period"
_CAPEX = (
    "capital expenditures, purchases of property, additions to property, capital spending, "
    "acquisition of property, property plant and equipment additions"
)
_PLANT = "property plant and equipment, property and equipment"
_OPERATING_CASH = "operating activities, cash from operations, operating cash flow"
_DEBT = "long-term debt, borrowings, short-term debt, notes payable, total debt"
_DEPRECIATION = "depreciation and amortization, depreciation"
_EQUITY = "shareholders equity, stockholders equity, total equity"
_INCOME: tuple[Statement, ...] = ("income",)
_BALANCE: tuple[Statement, ...] = ("balance",)
_CASH: tuple[Statement, ...] = ("cash",)

CONCEPTS = (
    _concept(
        r"revenue|(?<!store )(?<!comparable )sales|top[- ]?line|(?<!asset )(?<!inventory )turnover",
        _REVENUE,
        on=_INCOME,
    ),
    _concept(r"cogs|cost of (?:goods|sales|revenue)", _COST, on=_INCOME),
    _concept(r"gross (?:margin|profit)|gm", _GROSS, _COST, _REVENUE, on=_INCOME),
    _concept(r"op(?:erating)? (?:margin|income|profit)|ebit", _OPERATING, on=_INCOME),
    _concept(r"ebitdar?", "ebitda", _OPERATING, _DEPRECIATION, on=("income", "cash")),
    _concept(r"net (?:income|profit|margin|earnings)|bottom[- ]?line|profit", _PROFIT, on=_INCOME),
    _concept(r"eps|earnings per share", "eps, earnings per share, per diluted share", on=_INCOME),
    _concept(r"opex|overhead", "operating expenses, general and administrative", on=_INCOME),
    _concept(r"sg&a|sga", "general and administrative, sg&a", on=_INCOME),
    _concept(r"r&d", "research and development", on=_INCOME),
    _concept(r"d&a", _DEPRECIATION, on=_CASH),
    _concept(r"interest cover(?:age)?", "interest expense", _OPERATING, on=_INCOME),
    _concept(r"tax rate", "effective tax rate, provision for income taxes, income tax expense"),
    _concept(r"capex|capital (?:expenditure|spending)", _CAPEX, on=_CASH),
    _concept(r"fcf|free cash ?flow", "free cash flow", _OPERATING_CASH, _CAPEX, on=_CASH),
    _concept(r"ocf|cfo|cash ?flow|cash from operation|cash burn", _OPERATING_CASH, on=_CASH),
    _concept(
        r"buy[- ]?back|bought back|repurchase",
        "repurchase, treasury stock, buyback, purchases of common stock",
    ),
    _concept(r"payout", "dividends paid, cash dividends", _PROFIT, on=_CASH),
    _concept(
        r"sbc|stock comp(?:ensation)?",
        "stock-based compensation, share-based compensation",
        on=_CASH,
    ),
    _concept(r"pp&?n?e|fixed asset", _PLANT, on=_BALANCE),
    _concept(
        r"capital[- ]intens\w+", _PLANT, _CAPEX, "total assets", on=("balance", "cash", "income")
    ),
    _concept(r"ar|dso|receivable", "accounts receivable, trade receivables", on=_BALANCE),
    _concept(r"ap|dpo|payable", "accounts payable, trade payables", on=_BALANCE),
    _concept(r"inventor(?:y|ie)|dio", "inventories", on=_BALANCE),
    _concept(r"inventory turn\w*|dio|dpo|cash conversion cycle", _COST, on=("income", "balance")),
    _concept(
        r"(?:quick|current) ratio|working capital",
        "total current assets",
        "total current liabilities",
        on=_BALANCE,
    ),
    _concept(r"cash (?:pile|position|balance|on hand)|net cash", "cash equivalents", on=_BALANCE),
    _concept(r"debt|leverage|gearing|borrowing", _DEBT, on=_BALANCE),
    _concept(r"book value|roe|return on equity", _EQUITY, on=_BALANCE),
    _concept(r"roa|return on assets|asset turnover", "total assets", on=("balance", "income")),
    _concept(r"share count|dilution|float", "shares outstanding, weighted average shares"),
    _concept(r"nii|nim", "net interest income, net interest margin"),
    _concept(r"bad loan|loan losse?|npl", "credit losses, charge-offs, nonperforming, nonaccrual"),
    _concept(r"mlr|mcr|medical loss ratio", "medical care ratio, mcr, benefit ratio"),
    _concept(r"ffo", "funds from operations"),
    _concept(r"comps|same[- ]store|like[- ]for[- ]like", "comparable sales, comparable store"),
    _concept(r"backlog|rpo|order book|booking", "backlog, remaining performance obligations"),
    _concept(r"guidance|outlook|forecast|guide", "guidance, outlook, expects, targets"),
    _concept(r"fx|forex|currenc(?:y|ie)", "foreign currency, foreign exchange, exchange rates"),
    _concept(r"m&a|takeover|acquisition|acquired?", "acquisition, acquired, business combination"),
    _concept(r"spin[- ]?off|divest\w+|disposal", "separation, divestiture, spin-off, discontinued"),
    _concept(r"layoff|job cut|redundanc\w+", "restructuring, severance, workforce reduction"),
    _concept(r"write[- ]?(?:down|off)", "impairment, write-down, write-off"),
    _concept(r"one[- ]offs?|non-?recurring", "special items, non-recurring, one-time"),
    _concept(
        r"lawsuit|sued|litigation|legal (?:battle|trouble|action|case)",
        "litigation, lawsuit, legal proceedings, complaint",
    ),
    _concept(r"probe|investigation", "investigation, subpoena, inquiry"),
    _concept(r"doj", "department of justice"),
    _concept(
        r"headcount|staff|workforce|(?:many|of) employee",
        "full-time, number of employees, workforce, human capital",
    ),
    _concept(r"ceo", "chief executive officer, ceo"),
    _concept(r"cfo", "chief financial officer, cfo"),
    _concept(r"ai", "artificial intelligence, ai"),
    _concept(r"competitor|rival|moat", "competition, competitors, competitive"),
    _concept(
        r"(?:main|major|primary|key|biggest|largest|top) (?:customer|client)"
        r"|customer concentration",
        "largest customer, one customer, major customers, significant customers",
    ),
    _concept(r"geograph\w+|region", "geographic, region, countries, international"),
    _concept(r"cyclical\w*|seasonal\w*", "cyclical, seasonal, seasonality"),
)
# A question about causes is answered in the discussion, not in the statements.
ASKS_WHY = re.compile(r"\b(?:why|dr[io]ve[nrs]*|cause[ds]?|reasons?|behind)\b", re.IGNORECASE)
GIVES_CAUSE = ("due to", "driven by", "primarily", "attributable to", "reflecting")
# Filings answer this question without the word "growth".
ASKS_WHAT_GREW = re.compile(
    r"where (?:\w+ ){1,4}growth c[oa]m\w+ from|(?:sources?|drivers?) of growth|growth drivers?"
    r"|what (?:drove|drives|is driving) (?:the )?growth",
    re.IGNORECASE,
)
WHAT_GREW = "why net sales increased"
ASKS_WHAT_IT_DOES = re.compile(
    r"what (?:does|do) .{0,40}\b(?:do|sell|make)\b|business model|products and services"
    r"|what industry|line of business",
    re.IGNORECASE,
)
ASKS_WHAT_WAS_SAID = re.compile(r"what (?:did|does|do|has|have) (?:\w+ ){1,3}sa(?:y|id)\b", re.I)
# These phrase a question, and say nothing of its subject.
FILLER = (
    "answer question please explain state give response based basing using use calculate compute "
    "tell show shown information details clearly outlined provided define defined round decimal "
    "places units usd metric useful relevant meaningful like not no if many much amount roughly "
    "company between analyst assume fy latest"
)
