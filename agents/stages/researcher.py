"""The researcher: both cases and a verdict, from one mind."""

from pydantic import Field

from ...core.ratings import SIGN_OF_STANCE, Stance
from ...market.catalogue.technical import VOLATILITY_20D
from ...market.facts.tone import headline_tone
from ..lookup.web import search_before_answering
from ..lookup.web_log import OPEN, log_of, metadata_line
from ..methods.missing import missing_evidence
from ..methods.wording import bullets
from ..record.answers import Point, Sentence
from ..record.run import Run
from ..record.stage import Call, Material, Phase, Stage
from ..record.step_context import StepContext
from .shared.findings import findings, points_for, summaries
from .shared.view import Recommendation, recommend_by_rule
from .shared.worth import worth_facts


class Research(Recommendation):
    bull_arguments: list[Point] = Field(max_length=5)
    bear_arguments: list[Point] = Field(max_length=5)
    new_information: Sentence | None = None


class Researcher(Stage[Research]):
    name = "researcher"
    title = "Researcher"
    purpose = "Make the bull and the bear case, and recommend a rating."
    phase = Phase.RESEARCH
    tier = "deep"
    answer_type = Research
    instructions = """
You are the researcher. Make the best bull case and the best bear case, then choose.
Build each from 2 to 4 arguments that its own advocate would sign, joining claims across analysts
where they bear on each other. Weigh evidence rather than counting analysts: news, mood and price
often echo one event. Prefer what can act within the horizon to what is merely true, and ask what
the price already reflects.
Ratings run Buy, Overweight, Hold, Underweight, Sell. Each is a forecast and none is a default:
Hold says that the price will stay in a narrow band, which is unlikely when volatility is high.
In the thesis, say which argument decides and what would reverse it.
Over weeks, 0.55 is a real edge and 0.65 needs independent evidence that agrees.
"""

    def turns(self, run: Run) -> int:
        return int(run.options.research_stage == "researcher")

    def material(self, run: Run, turn: int) -> Material:
        found = findings(run)
        own = run.on_topic("web", "supplied", "thesis", f"memory.{self.name}")
        facts = [*found.facts, *run.pick(VOLATILITY_20D), *worth_facts(run), *own]
        sections = found.sections | missing_evidence(run) | {"Web search": _web_note(run)}
        return Material(facts, sections)

    async def prepare(self, context: StepContext) -> None:
        if context.run.as_of.live:
            await search_before_answering(context, summaries(context.run))

    def rule(self, run: Run, turn: int) -> Research:
        return Research(
            **dict(recommend_by_rule(run)),
            bull_arguments=points_for(run, "bullish") + _web_points(run, "bullish"),
            bear_arguments=points_for(run, "bearish") + _web_points(run, "bearish"),
        )

    def call(self, answer: Research) -> Call:
        return Call(answer.rating, answer.confidence, answer.thesis)

    def digest(self, answer: Research) -> str:
        return str(answer)

    def render(self, answer: Research, run: Run) -> str:
        news = (
            f"**New Information:** {answer.new_information}\n\n" if answer.new_information else ""
        )
        log = log_of(run)
        unused = "No search was made.\n\n" if log.outcome == OPEN and not log.queries else ""
        return (
            f"**Recommendation:** {answer.rating}\n\n{answer.thesis}\n\n"
            f"**Bull Arguments**\n\n{bullets(answer.bull_arguments)}\n\n"
            f"**Bear Arguments**\n\n{bullets(answer.bear_arguments)}\n\n"
            f"**Confidence:** {answer.confidence:.2f}\n\n{news}{unused}{metadata_line(run)}"
        )


def both_cases(run: Run) -> dict[str, str]:
    """The arguments behind an investment's thesis, which alone would not name each risk."""
    research = RESEARCHER.latest(run)
    if research is None or not run.options.long_horizon:
        return {}
    cases = {"Bull case": research.bull_arguments, "Bear case": research.bear_arguments}
    return {heading: bullets(points) for heading, points in cases.items() if points}


def _web_note(run: Run) -> str:
    """The server has searched before its own model reads this, so only a client gets the offer."""
    log = log_of(run)
    if run.on_topic("web"):
        return "In new_information, say what the web results add to the analysts' findings."
    if log.outcome != OPEN or log.queries:
        return ""
    return (
        f'Before you answer, call web_search(run_id="{run.run_id}") with up to {log.max_queries} '
        "queries, at least one of type bull and one of type bear. Cite its results by their ids, "
        "and say in new_information what they add."
    )


def _web_points(run: Run, side: Stance) -> list[Point]:
    """A rule can only read the tone of a headline, so these do not move its rating."""
    pages = run.on_topic("web")
    alike = [p.id for p in pages if headline_tone(p.headline or "") == SIGN_OF_STANCE[side]]
    text = f"Headlines found on the web read {side} by the word list."
    return [Point(text=text, facts=alike[:3])] if alike else []


RESEARCHER = Researcher()
