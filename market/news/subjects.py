"""What an English headline is about, and what kind of piece it heads, by lists of words."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

# A report tells of an event. Comment is opinion or a preview. Filler is written to be found in
# every ticker's feed: lists, fund letters, market round-ups and law firms' advertisements.
Genre = Literal["report", "comment", "filler"]


@dataclass(frozen=True)
class Subject:
    name: str
    # How much such an event tends to matter to the shares, up to 1.
    weight: float
    words: re.Pattern[str]


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)")


_PERIOD = r"(?:q[1-4]|[1-4]q|quarter(?:ly)?|full-year|annual|fiscal|half-year)"
RESULTS = Subject(
    "results",
    1,
    _any_of(
        r"earnings|eps|net income|net loss",
        rf"{_PERIOD}.{{0,25}}(?:results?|profits?|loss|revenues?|sales|beat|miss)",
        r"(?:beats?|tops?|miss(?:es|ed)?|exceeds?).{0,30}(?:estimates?|expectations|forecasts?)",
        r"(?:reports?|posts?|after|strong|weak|mixed).{0,20}results",
        r"(?:profits?|revenues?|sales) (?:beats?|miss\w*|rises?|jumps?|surges?|falls?|drops?)",
    ),
)
PRICE_MOVE = Subject(
    "price move",
    0.5,
    _any_of(
        r"plung\w+|plummet\w*|tumbl\w+|soar\w*|surg(?:es?|ed|ing)|sell-?off|(?:worst|best) days?",
        r"(?:stock|shares).{0,15}(?:falls?|fell|falling|drop\w*|sinks?|slid\w+|crash\w*|jump\w*"
        r"|ris(?:es?|ing)|rall\w+|pop\w*|climb\w*|is (?:up|down))",
    ),
)
# The weightiest first: a headline has the first subject whose words it uses.
_SUBJECTS = (
    Subject(
        "distress",
        1,
        _any_of(r"bankrupt\w*|chapter 11|insolven\w+|going concern|restate\w*|delist\w*|defaults"),
    ),
    Subject(
        "guidance",
        1,
        _any_of(
            r"guidance|profit warning|warns (?:of|on)",
            r"(?:rais|lift|boost|hik|cut|lower|slash|trim|pull|suspend|withdraw|reaffirm|maintain"
            r"|keep)\w*.{0,30}(?:outlook|forecasts?)",
        ),
    ),
    Subject(
        "probe",
        1,
        _any_of(
            r"probes?|investigat\w+|subpoena\w*|indict\w+|fraud|criminal|antitrust|prosecut\w+",
            r"doj|ftc|justice department|department of justice|whistleblower|short.seller report",
        ),
    ),
    RESULTS,
    Subject(
        "deal",
        0.9,
        _any_of(
            r"acquir\w+|acquisition|merger|merge|takeover|buyout|spin.?offs?|divest\w*|break.?up",
            r"(?:agrees?|agreement|deal|talks|offers?|bid|nears?) to (?:buy|sell)|bid for",
            r"to (?:buy|sell) .{0,50}(?:billion|million|bln|unit|business|division)",
            r"activist|strategic alternatives|split into",
        ),
    ),
    Subject(
        "leadership",
        0.85,
        _any_of(
            r"steps? down|stepping down|resign\w*|ousts?|ousted|succession|successors?",
            r"(?:new|names?|appoints?|taps|replaces?|fires?).{0,40}(?:ceo|cfo|chief|chair\w*)",
            r"(?:ceo|cfo).{0,25}(?:exits?|departs?|departure|leaves?|to leave|retires?)",
        ),
    ),
    Subject(
        "legal",
        0.75,
        _any_of(
            r"lawsuits?|su(?:es?|ed|ing)|court|judge|jury|ruling|verdict|settlement|fine[sd]",
            r"settles?|regulators?|fda|faa|bans?|banned|sanctions?|approval|phase (?:3|iii)",
        ),
    ),
    Subject(
        "operations",
        0.7,
        _any_of(
            r"recalls?|outage|breach|cyberattack|hack(?:ed)?|crash(?:es)?|strike|halts?|layoffs?",
            r"lay(?:s|ing)? off|job cuts|cuts?.{0,20}(?:jobs|workers|staff)|restructuring",
            r"(?<!executive )orders?|contracts?|deliveries|shipments|production",
            r"rais\w+ prices|price hikes?",
        ),
    ),
    Subject(
        "capital",
        0.65,
        _any_of(
            r"buybacks?|repurchase|stock split|(?:share|stock|bond|debt) (?:sale|offering)",
            r"(?:rais|hik|boost|increas|cut|suspend)\w*.{0,20}dividend",
            r"dividend (?:hike|cut|increase)",
        ),
    ),
    Subject("rating", 0.55, _any_of(r"(?:up|down)grad\w+|price targets?|(?:raised|cut) to \w+ by")),
    Subject("policy", 0.55, _any_of(r"tariffs?|export (?:curbs|controls)|executive order")),
    PRICE_MOVE,
    Subject("business", 0.5, _any_of(r"launch\w*|unveil\w*|partner\w*|deal|invests?|expands?")),
)

_FILLER = _any_of(
    # Lists.
    r"(?<!\$)(?:\d{1,2}|two|three|four|five|six|seven|ten) (?:[\w'&-]+ ){0,5}(?:stocks|picks|buys)",
    r"(?:top|best|these|my|dividend|growth|value) (?:[\w'&-]+ ){0,4}(?:stocks|picks)",
    r"(?:one of|among) the (?:best|top|most)|the best .{0,30}stock|stocks? to (?:buy|watch|own)",
    r"among .{0,50}(?:stocks?|picks|holdings)|dogs of the",
    r"dividend (?:kings|aristocrats|champions?)",
    # Funds' letters and holdings.
    r"(?:fund|strategy|portfolio|q[1-4] \d{4}).{0,40}(?:commentary|letter|update|review|report)",
    r"13f|etfs?|billionaires?|hedge funds|cramer|zacks",
    # Round-ups.
    r"stock market (?:today|news)|markets? (?:report|minute|talk|wrap|close)|round-?up|digest",
    r"sector update|movers|trending tickers|morning (?:buzz|brief|bid)|live coverage|company news",
    r"week ahead|what to watch|moved markets|(?:midday|top) stories|dow jones futures|calls of the",
    r"(?:stock|research) reports for",
    # Written by a program from the day's close.
    r"(?:out|under)performs .{0,30}(?:market|competitors)|what you should know|investor attention",
    r"(?:more|less) than (?:the )?(?:broader )?market|market (?:dipped|gains)|trending stock",
    r"facts to (?:know|note)|(?:information|insights|facts) for investors|dow's .{0,20}point",
    r"amid market uptick|(?:lags behind|laps the stock) market|heavily search|rs rating",
    r"institutional ownership|analyst reports for|earnings (?:live|to watch)",
    # Law firms looking for clients, and notices of dates.
    r"law (?:firm|offices?)|llp|lead plaintiff|(?:shareholder|investor|deadline) alert",
    r"investors (?:with|who).{0,20}(?:loss|lost)\w*|reminds .{0,30}(?:investors|shareholders)",
    r"(?:encourages|urges) .{0,60}investors|secure counsel|investigates claims",
    r"to (?:present|participate|speak) (?:at|in)|webcast|conference call|release date",
    r"(?:presents? at|to [\w ]{1,30} at) .{0,90}(?<!press )(?<!news )conference",
)
_COMMENT = re.compile(
    r"\?|^[^:]{2,40}: (?:a|an|the|still|time|don't|buy|sell|why)\b|\((?:rating )?\w+grade\)|"
    + _any_of(
        r"i|i'm|my|should|could|might|vs\.?|reasons?|opportunity|(?:under|over)valued|bargain",
        r"a (?:strong )?(?:buy|sell)|buy (?:now|the dip)|time to|prediction|bull case|bear case",
        r"preview|ahead of|what to expect|expected to|(?:set|gears? up|poised) (?:to|for)",
        r"to (?:report|announce|release)|on deck|before earnings|earnings (?:date|season)",
    ).pattern
)
# What follows a bank's name when the story is about the thing that it gives a view on.
_GIVES_A_VIEW = re.compile(
    r"(?:'s)?(?: \w+)? (?:(?:up|down)grades|reiterates|initiates|maintains|sees|predicts|expects"
    r"|strategists?|analysts?|economists?|says$|warns"
    r"|(?:raises|lifts|boosts|cuts|lowers|trims|slashes) .{0,50}(?:target|pt|forecast|odds))"
)


def _folded(text: str) -> str:
    return text.casefold().replace("’", "'")


@lru_cache(maxsize=8192)
def subject_of(text: str) -> Subject | None:
    folded = _folded(text)
    return next((subject for subject in _SUBJECTS if subject.words.search(folded)), None)


@lru_cache(maxsize=8192)
def genre_of(title: str) -> Genre:
    folded = _folded(title)
    if _FILLER.search(folded) or re.search(r"(?:, [\w&.' -]{1,20}){3}", folded):
        return "filler"
    return "comment" if _COMMENT.search(folded) else "report"


def tells_of_a_move(title: str) -> bool:
    return PRICE_MOVE.words.search(_folded(title)) is not None


def gives_a_view(after_name: str) -> bool:
    return _GIVES_A_VIEW.match(_folded(after_name)) is not None
