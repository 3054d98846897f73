"""An answer's schema, narrowed until every reply that fits it is a valid answer.

A grammar holds shape, key order, lengths and enums, but no numeric bound and no rule between
fields. So numbers become enums, and fields that depend on each other become branches. Which values
are offered is decided by the question's own check, so that no hard rule is written twice.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from pydantic import BaseModel, ValidationError, model_validator

from ..errors import BadInput
from ..formats.schemas import lean_schema

T = TypeVar("T", bound=BaseModel)
Schema = dict[str, Any]
# The values to try for some fields. The first of each must pass together, if any do, and the rest
# must not depend on each other. None asks for an optional field, narrowed by its type.
Branch = Mapping[str, Sequence[Any] | None]

# In characters. A text whose own limit is above LONG_TEXT counts as a paragraph.
SHORT_TEXT, LONG_TEXT = 200, 500
MAX_ITEMS, MAX_CITED = 4, 3
BLANK = "(left blank by the model)"
# The field, in a list's items, that holds fact ids.
_CITES = "facts"
# Providers want an object at the root, so branches go under this key.
_WRAPPER = "answer"
# By a number's bounds: a probability, and a percentage. The safest value comes first.
_NUMBERS: dict[tuple[Any, Any], Sequence[float]] = {
    (0, 1): [step / 20 for step in range(19, 0, -1)],
    (0, 100): [5, 10, 15, 20, 25, 33, 50, 75, 100, 0],
}


class Narrowed:
    """Marks an answer that was asked for with a narrowed schema."""


def narrowed(
    answer: type[T],
    branches: Sequence[Branch] = ({},),
    fact_ids: Sequence[str] = (),
    check: Callable[[T], object] | None = None,
    spellings: Mapping[str, Mapping[str, str]] | None = None,
) -> type[T]:
    """A subclass of `answer` that has the narrow schema, and validates replies as `answer` does.

    Optional fields are left out, unless they are enums or a branch names them. `spellings` gives,
    by field, other ways to write its values: each is offered wherever its value is.
    """
    sieve = _Sieve(answer, check)
    drafts = [_object(lean_schema(answer), branch, fact_ids) for branch in branches]
    kept = [schema for draft in drafts if (schema := sieve.apply(draft, fact_ids))]
    if not kept:
        raise TypeError(f"No branch of {answer.__name__} passes its own check.")
    spellings = spellings or {}
    for branch in kept:
        for name in spellings.keys() & branch["properties"].keys():
            values = branch["properties"][name]["enum"]
            values += [other for other, value in spellings[name].items() if value in values]
    schema = kept[0] if len(kept) == 1 else closed({_WRAPPER: {"anyOf": kept}})
    fields = closed({name: node for each in kept for name, node in each["properties"].items()})

    def read(reply: Any) -> Any:
        if isinstance(reply, dict) and reply.keys() == {_WRAPPER}:
            reply = reply[_WRAPPER]
        for name, others in spellings.items():
            if isinstance(reply, dict) and isinstance(given := reply.get(name), str):
                reply = reply | {name: others.get(given, given)}
        return _tidy(reply, fields)

    namespace = {
        "__module__": __name__,
        "__get_pydantic_json_schema__": classmethod(lambda *_: deepcopy(schema)),
        "_read": model_validator(mode="before")(staticmethod(read)),
    }
    return cast(type[T], type(answer.__name__, (answer, Narrowed), namespace))


def _object(wide: Schema, branch: Branch, fact_ids: Sequence[str]) -> Schema:
    properties = {}
    for name, node in wide["properties"].items():
        if (values := branch.get(name)) is not None:
            properties[name] = {"type": node["type"], "enum": list(dict.fromkeys(values))}
        elif name == _CITES:
            ids = {"type": "string", "enum": list(fact_ids)}
            properties[name] = {"type": "array", "items": ids, "minItems": 1, "maxItems": MAX_CITED}
        elif name in wide.get("required", ()) or name in branch or "enum" in node:
            properties[name] = _field(name, node, fact_ids)
    return closed(properties)


def _field(name: str, wide: Schema, fact_ids: Sequence[str]) -> Schema:
    kind = wide.get("type")
    if "enum" in wide:
        return {"type": kind, "enum": list(wide["enum"])}
    if kind == "string":
        limit = wide.get("maxLength", LONG_TEXT + 1)
        longest = LONG_TEXT if limit > LONG_TEXT else min(limit, SHORT_TEXT)
        return {"type": kind, "minLength": 1, "maxLength": longest}
    if kind == "array":
        fewest = wide.get("minItems", 0)
        most = max(fewest, min(wide.get("maxItems", MAX_ITEMS), MAX_ITEMS))
        items = _field(name, wide["items"], fact_ids)
        return {"type": kind, "items": items, "minItems": fewest, "maxItems": most}
    if kind == "object" and "properties" in wide:
        return _object(wide, {}, fact_ids)
    if kind == "number" and (values := _NUMBERS.get((wide.get("minimum"), wide.get("maximum")))):
        return {"type": kind, "enum": list(values)}
    raise TypeError(f"{name} cannot be narrowed by its type. List its values in a branch.")


def closed(properties: dict[str, Schema]) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


@dataclass(frozen=True)
class _Sieve:
    """Takes out of a branch whatever the answer's type or its check would refuse."""

    answer: type[BaseModel]
    check: Callable[[Any], object] | None

    def apply(self, draft: Schema, fact_ids: Sequence[str]) -> Schema | None:
        """None if the branch has no valid answer, as when a rule bars its action."""
        fields = draft["properties"]
        if any(node.get("enum") == [] for node in fields.values()):
            return None
        citing = [node for node in fields.values() if _cited_in(node)]
        candidates = fact_ids if citing else [""]
        citable = [id for id in candidates if self._passes(_example(draft, id))]
        if not citable:
            return None
        must_cite = len(citable) < len(candidates)
        if must_cite:
            for node in citing:
                node["minItems"] = max(node["minItems"], 1)
                _cited_in(node)["enum"] = citable
        examples = [_example(draft, id) for id in (citable if must_cite else citable[:1])]
        for name, node in fields.items():
            if "enum" in node:
                values = [
                    value
                    for value in node["enum"]
                    if all(self._passes(example | {name: value}) for example in examples)
                ]
                node["enum"] = values if node["type"] == "string" else sorted(values)
        # The action comes first: once a model has written a level, the grammar has chosen for it.
        return closed(dict(sorted(fields.items(), key=lambda field: _rank(field[1]))))

    def _passes(self, example: dict[str, Any]) -> bool:
        try:
            answer = self.answer.model_validate(example)
            if self.check is not None:
                self.check(answer)
        except (ValidationError, BadInput):
            return False
        return True


def _cited_in(node: Schema) -> Schema:
    """The schema of one fact id in a list of claims. Empty for any other field."""
    return node.get("items", {}).get("properties", {}).get(_CITES, {}).get("items", {})


def _rank(node: Schema) -> int:
    if "enum" in node:
        return 0 if node["type"] == "string" else 1
    return 2


def _example(node: Schema, fact_id: str) -> Any:
    if "enum" in node:
        return node["enum"][0]
    if node["type"] == "array":
        return [_example(node["items"], fact_id)] * max(node["minItems"], 1)
    if node["type"] == "object":
        return {
            name: [fact_id] if name == _CITES else _example(child, fact_id)
            for name, child in node["properties"].items()
        }
    return "Text."


def _tidy(value: Any, node: Schema) -> Any:
    """Mends what a grammar cannot prevent: blank texts, texts stopped at the limit, and repeats."""
    if isinstance(value, dict):
        fields = node.get("properties", {})
        return {name: _tidy(child, fields.get(name, {})) for name, child in value.items()}
    if isinstance(value, list) and "items" in node:
        items = [_tidy(item, node["items"]) for item in value]
        distinct = [item for index, item in enumerate(items) if item not in items[:index]]
        return distinct if len(distinct) >= node["minItems"] else items
    if isinstance(value, str) and "maxLength" in node:
        text = _whole_words(value) if len(value) == node["maxLength"] else value
        return text if text.strip() else BLANK
    return value


def _whole_words(text: str) -> str:
    """A text that the grammar stopped, without its last words: "12" may have been "125 million"."""
    if sentences := re.match(r"(?s).{40,}(?:[.!?](?= [A-Z])|[。！？])", text):
        return sentences[0]
    return re.sub(r"[\d\s.,+$-]*\S{0,20}\Z", "", text, count=1) + " …"
