"""Which XBRL tags, of US GAAP and of IFRS, make up each item of the accounts."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..records import Item

Tagged = Mapping[str, float]

# Revenue from contracts with customers: all of a maker's revenue, and only a bank's fees.
_CONTRACTS = (
    "RevenueFromContractWithCustomerExcludingAssessedTax",
    "RevenueFromContractWithCustomerIncludingAssessedTax",
    "RevenueFromContractsWithCustomers",
)
_RENTS = ("OperatingLeaseLeaseIncome", "OperatingLeasesIncomeStatementLeaseRevenue")
_TOTAL_REVENUE = ("Revenues", "Revenue", "RegulatedAndUnregulatedOperatingRevenue")
_OLDER_REVENUE = ("SalesRevenueNet", "RealEstateRevenueNet")
_SALES_PARTS = ("SalesRevenueGoodsNet", "SalesRevenueServicesNet")
REVENUE_TAGS = ("RevenuesNetOfInterestExpense", *_TOTAL_REVENUE, *_CONTRACTS, *_OLDER_REVENUE)
_COMMON_INCOME = "NetIncomeLossAvailableToCommonStockholdersBasic"
_BASIC_SHARES = "WeightedAverageNumberOfSharesOutstandingBasic"
_ALL_CAPITAL_SPENDING = "PaymentsToAcquireProductiveAssets"
# What the intangibles on a balance sheet will cost in the year after it.
AMORTISATION_DUE = "FiniteLivedIntangibleAssetsAmortizationExpenseNextTwelveMonths"
_EQUITY_WITH_MINORITIES = (
    "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest",
    "Equity",
)

# Of an item's tags, the first that a filing uses wins.
_FLOWS: dict[Item, tuple[str, ...]] = {
    "gross_profit": ("GrossProfit",),
    "operating_income": ("OperatingIncomeLoss", "ProfitLossFromOperatingActivities"),
    "net_income": (
        "NetIncomeLoss",
        "ProfitLossAttributableToOwnersOfParent",
        _COMMON_INCOME,
        "ProfitLoss",
    ),
    "eps_diluted": (
        "EarningsPerShareDiluted",
        "EarningsPerShareBasicAndDiluted",
        "DilutedEarningsLossPerShare",
    ),
    "diluted_shares": (
        "WeightedAverageNumberOfDilutedSharesOutstanding",
        "WeightedAverageNumberOfShareOutstandingBasicAndDiluted",
        "AdjustedWeightedAverageShares",
    ),
    "operating_cash_flow": (
        "NetCashProvidedByUsedInOperatingActivities",
        "NetCashProvidedByUsedInOperatingActivitiesContinuingOperations",
        "CashFlowsFromUsedInOperatingActivities",
    ),
    "capital_expenditure": (
        "PaymentsToAcquirePropertyPlantAndEquipment",
        _ALL_CAPITAL_SPENDING,
        "PurchaseOfPropertyPlantAndEquipmentClassifiedAsInvestingActivities",
    ),
    "pretax_income": (
        "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest",
        "IncomeLossFromContinuingOperationsBeforeIncomeTaxesMinorityInterestAndIncomeLossFromEquity"
        "MethodInvestments",
        "ProfitLossBeforeTax",
    ),
    "income_tax": ("IncomeTaxExpenseBenefit", "IncomeTaxExpenseContinuingOperations"),
    "depreciation": (
        "DepreciationDepletionAndAmortization",
        "DepreciationAndAmortization",
        "DepreciationAmortizationAndAccretionNet",
        "DepreciationAndAmortisationExpense",
        "AdjustmentsForDepreciationAndAmortisationExpense",
    ),
    "stock_pay": (
        "ShareBasedCompensation",
        "AllocatedShareBasedCompensationExpense",
        "AdjustmentsForSharebasedPayments",
    ),
    "buybacks": ("PaymentsForRepurchaseOfCommonStock", "PaymentsToAcquireOrRedeemEntitysShares"),
    "dividends_paid": (
        "PaymentsOfDividendsCommonStock",
        "PaymentsOfDividends",
        "DividendsPaidClassifiedAsFinancingActivities",
    ),
    "net_interest_income": ("InterestIncomeExpenseNet",),
    "noninterest_income": ("NoninterestIncome",),
    "noninterest_expense": ("NoninterestExpense",),
    "credit_loss_provision": (
        "ProvisionForLoanLeaseAndOtherLosses",
        "ProvisionForLoanAndLeaseLosses",
    ),
    "premiums": ("PremiumsEarnedNet",),
    "claims": (
        "PolicyholderBenefitsAndClaimsIncurredNet",
        "PolicyholderBenefitsAndClaimsIncurredHealthCare",
        "IncurredClaimsPropertyCasualtyAndLiability",
    ),
    "property_gains": (
        "GainsLossesOnFairValueAdjustmentInvestmentProperty",
        "GainsLossesOnSalesOfInvestmentRealEstate",
        "GainLossOnSaleOfProperties",
        "GainLossOnSaleOfPropertiesNetOfApplicableIncomeTaxes",
        "GainLossOnSaleOfPropertiesBeforeApplicableIncomeTaxes",
        "GainLossOnSaleOfPropertyPlantEquipment",
        "GainLossOnDispositionOfAssets",
        "GainLossOnDispositionOfAssets1",
    ),
    "property_impairment": ("ImpairmentOfRealEstate",),
}
_BALANCES: dict[Item, tuple[str, ...]] = {
    "assets": ("Assets",),
    "liabilities": ("Liabilities",),
    "equity": (
        "StockholdersEquity",
        "EquityAttributableToOwnersOfParent",
        *_EQUITY_WITH_MINORITIES,
    ),
    "current_assets": ("AssetsCurrent", "CurrentAssets"),
    "current_liabilities": ("LiabilitiesCurrent", "CurrentLiabilities"),
    "cash": (
        "CashAndCashEquivalentsAtCarryingValue",
        "CashAndCashEquivalents",
        "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents",
    ),
    "long_term_debt": (
        "LongTermDebtNoncurrent",
        "LongTermDebtAndCapitalLeaseObligations",
        "ConvertibleDebtNoncurrent",
    ),
    "preferred_stock": (
        "PreferredStockIncludingAdditionalPaidInCapitalNetOfDiscount",
        "PreferredStockIncludingAdditionalPaidInCapital",
        "PreferredStockValue",
    ),
    "minority_interest": ("MinorityInterest", "NoncontrollingInterests"),
    "deposits": ("Deposits", "DepositsFromCustomers"),
    "loans": (
        "FinancingReceivableExcludingAccruedInterestAfterAllowanceForCreditLoss",
        "LoansAndLeasesReceivableNetReportedAmount",
        "LoansAndAdvancesToCustomers",
    ),
    "investment_property": ("RealEstateInvestmentPropertyNet", "InvestmentProperty"),
}
_BALANCE_TOTALS = ("LiabilitiesAndStockholdersEquity", "EquityAndLiabilities")
_MATURING_DEBT = (
    "LongTermDebtCurrent",
    "LongTermDebtAndCapitalLeaseObligationsCurrent",
    "ConvertibleDebtCurrent",
)
_SHORT_DEBT_PARTS = ("CommercialPaper", "OtherShortTermBorrowings")
_ALL_LONG_DEBT = (
    "LongTermDebt",
    "LongTermDebtAndCapitalLeaseObligationsIncludingCurrentMaturities",
)
_ALL_DEBT = ("DebtLongtermAndShorttermCombinedAmount", "Borrowings")
_IFRS_DEBT = (
    "ShorttermBorrowings",
    "LongtermBorrowings",
    "CurrentPortionOfLongtermBorrowings",
    "NoncurrentPortionOfNoncurrentBondsIssued",
)
_SHORT_INVESTMENTS = (
    "MarketableSecuritiesCurrent",
    "ShortTermInvestments",
    "AvailableForSaleSecuritiesDebtSecuritiesCurrent",
    "AvailableForSaleSecuritiesCurrent",
)
_LONG_INVESTMENTS = (
    "MarketableSecuritiesNoncurrent",
    "AvailableForSaleSecuritiesDebtSecuritiesNoncurrent",
    "AvailableForSaleSecuritiesNoncurrent",
)
_SHORT_INVESTMENT_PARTS = ("DebtSecuritiesCurrent", "EquitySecuritiesFvNi")
_OTHER_INVESTMENTS = ("MarketableSecurities", "OtherShortTermInvestments")
# The last is from the notes, which do not say how many of them count as cash already.
_SECURITIES = (
    *_SHORT_INVESTMENTS,
    *_LONG_INVESTMENTS,
    *_OTHER_INVESTMENTS,
    _SHORT_INVESTMENT_PARTS[0],
    "AvailableForSaleSecuritiesDebtSecurities",
)
_INTANGIBLES = ("IntangibleAssetsNetExcludingGoodwill", "FiniteLivedIntangibleAssetsNet")
_DEPRECIATION = ("Depreciation", "DepreciationExpense")
_AMORTISATION = ("AmortizationOfIntangibleAssets", "AmortisationExpense")
_OTHERS = (
    REVENUE_TAGS, _RENTS, _SALES_PARTS, _BALANCE_TOTALS, _MATURING_DEBT, _SHORT_DEBT_PARTS,
    _ALL_LONG_DEBT, _ALL_DEBT, _IFRS_DEBT, _SECURITIES, _SHORT_INVESTMENT_PARTS, _INTANGIBLES,
    _DEPRECIATION, _AMORTISATION,
    ("DebtCurrent", "ShortTermBorrowings", "Goodwill", _BASIC_SHARES, AMORTISATION_DUE),
)  # fmt: skip
TAGS = frozenset(tag for tags in (*_FLOWS.values(), *_BALANCES.values(), *_OTHERS) for tag in tags)
_RANKS: dict[str, tuple[Item, int]] = {
    tag: (item, rank)
    for item, tags in (_FLOWS | _BALANCES).items()
    for rank, tag in enumerate(tags)
}


class Reading(NamedTuple):
    """A lower rank is a better tag for the item."""

    rank: int
    value: float


def states_total_revenue(tagged: Tagged) -> bool:
    return bool(_total_revenue(tagged))


def states_securities(tagged: Tagged) -> bool:
    return any(map(tagged.get, _SECURITIES))


def read_items(
    tagged: Tagged, *, balance: bool, usual_total: bool, had_securities: bool
) -> dict[Item, Reading]:
    """The items in what one filing says about one period, or about one day for a balance.

    `usual_total` says that the company's filing before had a tag for total revenue too. One that
    `had_securities` in any filing so far may give them under its own tag, so none is not zero.
    """
    found: dict[Item, Reading] = {}
    for tag, value in tagged.items():
        if tag in _RANKS:
            item, rank = _RANKS[tag]
            if (item in _BALANCES) == balance and (item not in found or rank < found[item].rank):
                found[item] = Reading(rank, value)
    equity, minorities = found.get("equity"), found.get("minority_interest")
    if equity and minorities and _BALANCES["equity"][equity.rank] in _EQUITY_WITH_MINORITIES:
        found["equity"] = Reading(equity.rank, equity.value - minorities.value)
    # Where both are given, the smaller is from a note on one part of the other.
    if (spent := found.get("capital_expenditure")) and _ALL_CAPITAL_SPENDING in tagged:
        whole = max(spent.value, tagged[_ALL_CAPITAL_SPENDING])
        found["capital_expenditure"] = Reading(spent.rank, whole)
    sums = (
        _balance_sums(tagged, found, had_securities) if balance else _flow_sums(tagged, usual_total)
    )
    for item, value in sums:
        if value is not None:
            found.setdefault(item, Reading(0, value))
    return found


def _flow_sums(tagged: Tagged, usual_total: bool) -> Iterator[tuple[Item, float | None]]:
    yield "common_income", tagged.get(_COMMON_INCOME)
    yield "diluted_shares", _undiluted_shares(tagged)
    total, contracts = _total_revenue(tagged), _first(tagged, _CONTRACTS)
    # Hedging losses can put the total below its part, but a stray total is a subtotal in a note.
    if total and (usual_total or total >= (contracts or 0)):
        yield "revenue", total
    elif "NoninterestIncome" in tagged or "PremiumsEarnedNet" in tagged:
        return
    elif (rents := _first(tagged, _RENTS)) and rents > (contracts or 0):
        yield "revenue", rents + (contracts or 0)
    elif contracts is not None:
        yield "revenue", contracts
        yield "fee_revenue", contracts
    elif (older := _first(tagged, _OLDER_REVENUE)) is not None:
        yield "revenue", older
    else:
        yield "revenue", _sum(*map(tagged.get, _SALES_PARTS)) or total
    if (depreciation := _first(tagged, _DEPRECIATION)) is not None:
        yield "depreciation", depreciation + (_first(tagged, _AMORTISATION) or 0)


def _undiluted_shares(tagged: Tagged) -> float | None:
    """A company whose shares nothing dilutes may give only the basic count."""
    shares = tagged.get(_BASIC_SHARES)
    profit, eps = _first(tagged, _FLOWS["net_income"]), _first(tagged, _FLOWS["eps_diluted"])
    if shares and profit and eps and math.isclose(profit / shares, eps, rel_tol=0.01):
        return shares
    return None


def _total_revenue(tagged: Tagged) -> float | None:
    if "RevenuesNetOfInterestExpense" in tagged:
        return tagged["RevenuesNetOfInterestExpense"]
    if "InterestIncomeExpenseNet" in tagged and "NoninterestIncome" in tagged:
        return tagged["InterestIncomeExpenseNet"] + tagged["NoninterestIncome"]
    return _first(tagged, _TOTAL_REVENUE)


def _balance_sums(
    tagged: Tagged, found: Mapping[Item, Reading], had_securities: bool
) -> Iterator[tuple[Item, float | None]]:
    # A missing part counts as zero only in a whole balance sheet.
    if _first(tagged, _BALANCE_TOTALS) is None:
        return
    long = found.get("long_term_debt")
    yield "total_debt", _debt(tagged, long.value if long else None)
    short = _first(tagged, _SHORT_INVESTMENTS)
    if short is None and _SHORT_INVESTMENT_PARTS[0] in tagged:
        short = _sum(*map(tagged.get, _SHORT_INVESTMENT_PARTS))
    listed = _sum(short, _first(tagged, _LONG_INVESTMENTS))
    if listed is None:
        listed = _sum(*map(tagged.get, _OTHER_INVESTMENTS))
    # IFRS has no tag for marketable securities at all.
    has_none = not had_securities and "EquityAndLiabilities" not in tagged
    yield "investments", 0 if listed is None and has_none else listed
    yield "goodwill_and_intangibles", _sum(tagged.get("Goodwill"), _first(tagged, _INTANGIBLES))


def _debt(tagged: Tagged, long: float | None) -> float | None:
    """Borrowings, without operating leases."""
    maturing = _first(tagged, _MATURING_DEBT)
    short = tagged.get("ShortTermBorrowings", _sum(*map(tagged.get, _SHORT_DEBT_PARTS)))
    if long is not None:
        # Some filers give the maturing debt under both tags.
        current = tagged.get("DebtCurrent", short if short == maturing else _sum(short, maturing))
        return max(long, _first(tagged, _ALL_LONG_DEBT) or 0) if current is None else long + current
    if (total := _first(tagged, _ALL_DEBT)) is not None:
        return total
    if (total := _first(tagged, _ALL_LONG_DEBT)) is not None:
        # Beside a line of current debt, this tag is the balance sheet's line for the rest.
        is_rest = "DebtCurrent" in tagged and maturing is None and _ALL_LONG_DEBT[0] in tagged
        return total + (tagged["DebtCurrent"] if is_rest else short or 0)
    return _sum(*map(tagged.get, _IFRS_DEBT))


def _first(tagged: Tagged, tags: tuple[str, ...]) -> float | None:
    for tag in tags:
        if tag in tagged:
            return tagged[tag]
    return None


def _sum(*parts: float | None) -> float | None:
    known = [part for part in parts if part is not None]
    return sum(known) if known else None
