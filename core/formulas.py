"""Arithmetic on fact ids and numbers, such as `close / (eps_last_quarter * 4)`."""

import ast
import math
import operator
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from simpleeval import InvalidExpression, SimpleEval

from .conditions import ValueOf
from .errors import BadInput

MAX_CHARACTERS = 200
# Counts of the calendar, and the hundred of a percentage. Any other number is an assumption.
PLAIN_CONSTANTS = frozenset({1, 4, 12, 52, 100, 252, 365})
_LARGEST = 1e18
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    # Unlike **, it overflows at once, and never gives a complex number.
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS = {"abs": abs, "min": min, "max": max, "sqrt": math.sqrt}
_NODES = (ast.BinOp, ast.UnaryOp, ast.Call, ast.Name, ast.Constant)
_SYNTAX = "Use fact ids, plain numbers, + - * / **, brackets, abs, min, max and sqrt."
_TERM = re.compile(
    r"(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
    r"|(?P<function>[A-Za-z_]\w*(?=\s*\())|(?P<id>[A-Za-z_]\w*(?:\.\w+)*)",
    re.ASCII,
)
_PUNCTUATION = re.compile(r"[-+*/(), ]*")


@lru_cache(maxsize=64)
def _terms(formula: str) -> tuple[tuple[str, str, str], ...]:
    """Each as its number, function and id. Checking an answer asks for these several times."""
    return tuple(_TERM.findall(formula))


def ids_in(formula: str) -> list[str]:
    return list(dict.fromkeys(fact_id for _, _, fact_id in _terms(formula) if fact_id))


def assumptions_in(formula: str) -> list[str]:
    """Its numbers, as written, but for the plain constants."""
    numbers = (number for number, _, _ in _terms(formula) if number)
    return list(dict.fromkeys(n for n in numbers if float(n) not in PLAIN_CONSTANTS))


def renamed(formula: str, ids: Mapping[str, str]) -> str:
    if all(old == new or old not in formula for old, new in ids.items()):
        return formula
    return _TERM.sub(lambda term: ids.get(term["id"], term[0]), formula)


@lru_cache(maxsize=64)
def _parsed(formula: str) -> tuple[ast.expr, Mapping[str, str]]:
    """Its tree, and the name that each id has in it."""
    if len(formula) > MAX_CHARACTERS:
        raise BadInput(f"It is over {MAX_CHARACTERS} characters long. Split it in two.")
    # Each term gives four parts: the text before it, and its number, function and id.
    parts = _TERM.split(formula)
    if not _PUNCTUATION.fullmatch("".join(parts[::4])):
        raise BadInput(f"It is not arithmetic. {_SYNTAX}")
    # An id may hold dots, which Python would read as attributes.
    ids = parts[3::4]
    aliases = {fact_id: f"fact_{n}" for n, fact_id in enumerate(dict.fromkeys(ids)) if fact_id}
    parts[3::4] = map(aliases.get, ids)
    return ast.parse("".join(filter(None, parts)).strip(), mode="eval").body, aliases


def evaluate(formula: str, values: Mapping[str, float]) -> float:
    """`values` has each of the formula's ids. Raises BadInput, which says what to change."""
    try:
        tree, aliases = _parsed(formula)
        names = {alias: values[fact_id] for fact_id, alias in aliases.items()}
        evaluator = SimpleEval(_OPERATORS, _FUNCTIONS, names)
        evaluator.nodes = {node: evaluator.nodes[node] for node in _NODES}  # pyright: ignore
        result = float(evaluator.eval(formula, tree))
    except ZeroDivisionError:
        raise BadInput("It divides by zero. Check its facts' values.") from None
    except (OverflowError, ValueError):
        result = math.inf
    except (InvalidExpression, SyntaxError, TypeError):
        raise BadInput(f"It is not arithmetic. {_SYNTAX}") from None
    if not abs(result) < _LARGEST:
        raise BadInput("Its result is too large, or no real number. Check its powers and roots.")
    return result


def with_formulas(formulas: Mapping[str, str], value_of: ValueOf) -> ValueOf:
    """`value_of`, which also works out each id in `formulas` afresh. None where that fails."""
    known: dict[str, float | None] = {}

    def value(fact_id: str) -> float | None:
        if fact_id not in formulas:
            return value_of(fact_id)
        if fact_id not in known:
            # Set first, so that a formula which uses itself is unknown.
            known[fact_id] = None
            needed = ids_in(formulas[fact_id])
            found = {each: v for each in needed if (v := value(each)) is not None}
            try:
                if len(found) == len(needed):
                    known[fact_id] = evaluate(formulas[fact_id], found)
            except BadInput:
                return None
        return known[fact_id]

    return value


def inputs_of(fact_ids: Iterable[str], formulas: Mapping[str, str]) -> list[str]:
    """The facts that `with_formulas` needs to give a value to each of `fact_ids`."""
    return [each for each in reached_from(fact_ids, formulas) if each not in formulas]


def reached_from(fact_ids: Iterable[str], formulas: Mapping[str, str]) -> list[str]:
    """`fact_ids`, and every id that their formulas use, at any depth."""
    reached = list(dict.fromkeys(fact_ids))
    for fact_id in reached:
        if fact_id in formulas:
            reached.extend(each for each in ids_in(formulas[fact_id]) if each not in reached)
    return reached
