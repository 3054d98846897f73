"""Field types that the groups of settings share."""

import ast
import inspect
import json
import re
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict


class Group(BaseModel):
    """A group of settings. Each field's docstring is its entry in the manual."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def descriptions(group: type[Group]) -> dict[str, str]:
    """Each field's docstring. Pydantic would read those of all groups at every start."""
    [definition] = ast.parse(inspect.getsource(group)).body
    return {
        ast.unparse(field.target): ast.literal_eval(after.value)
        for field, after in pairwise(ast.iter_child_nodes(definition))
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def split_list(value: Any) -> Any:
    """A variable's text as a list: JSON, or items between commas or spaces."""
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith("["):
        return json.loads(value)
    return [item for item in re.split(r"[,\s]+", value) if item]


def parse_object(value: Any) -> Any:
    """A variable's text as an object: JSON, or `key=value` pairs between commas."""
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith("{"):
        return json.loads(value)
    pairs = (item.rpartition("=") for item in value.split(",") if item.strip())
    return {key.strip(): setting.strip() for key, _, setting in pairs}


def _check_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", name) or ".." in name:
        raise ValueError(
            "use up to 64 letters, digits, dots, dashes and underscores, starting with a letter "
            "or digit, and no '..'"
        )
    return name


Words = Annotated[tuple[str, ...], BeforeValidator(split_list)]
# Made absolute when read, so that nothing later depends on the working directory.
Location = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
# An id that is safe as a folder name.
Name = Annotated[str, AfterValidator(_check_name)]
