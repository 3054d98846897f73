"""The skills as MCP prompts, for clients that load no skills. Both come from the same files."""

from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import yaml
from fastmcp.prompts import Prompt, PromptArgument

from .. import skills

# Ten times as fast, where PyYAML was built with it.
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    # The toolsets without which it cannot be followed.
    toolsets: list[str]
    # Those whose tools it uses if they are on.
    optional_toolsets: list[str]
    body: str


def load_skills() -> list[Skill]:
    found = []
    for folder in sorted(files(skills).iterdir(), key=lambda entry: entry.name):
        if (file := folder / "SKILL.md").is_file():
            _, front, body = file.read_text(encoding="utf-8").split("---\n", 2)
            fields = yaml.load(front, _LOADER)
            needs = fields["metadata"]["toolsets"].split()
            may_use = fields["metadata"].get("optional-toolsets", "").split()
            found.append(Skill(fields["name"], fields["description"], needs, may_use, body.strip()))
    return found


class SkillPrompt(Prompt):
    body: str

    async def render(self, arguments: dict[str, Any] | None = None) -> str:
        request = (arguments or {}).get("request")
        return f"{self.body}\n\nThe user's request: {request}" if request else self.body


def prompts_for(toolsets: list[str]) -> list[Prompt]:
    request = PromptArgument(name="request", description="What you want, such as a ticker.")
    return [
        SkillPrompt(
            name=skill.name, description=skill.description, arguments=[request], body=skill.body
        )
        for skill in load_skills()
        if set(skill.toolsets) <= set(toolsets)
    ]
