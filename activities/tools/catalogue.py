"""Which tools an agent has."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from activities.tools.built_in import agent_tool, built_in_tools
from activities.tools.mcp_names import SEPARATOR
from activities.tools.tool import Tool, find_tool
from copydesk.common.text import excerpt
from copydesk.config.agent import tools_of
from copydesk.desk import Desk
from copydesk.errors import Invalid
from copydesk.models.views import Stage

_CHAT_ONLY = ("write_file", "write_article")  # An article has one file, and it is the pipeline's to write.


@dataclass(frozen=True)
class Catalogue:
    desk: Desk
    outside: Sequence[Tool]
    absent: dict[str, str]  # Why, by the name of each server that does not answer.
    offered: dict[str, Tool] = field(default_factory=dict)

    def for_agent(self, agents: list[str], stage: Stage) -> "Catalogue":
        """`agents` is the agent, and those that wait for it. None of them can be called again, so no loop forms."""
        settings = self.desk.settings()
        own = [agent_tool(n, a.description or excerpt(a.instruction, 300)) for n, a in settings.own_agents.items()]
        wanted, barred = tools_of(settings, agents[0]), {*agents, *(() if stage is Stage.CHAT else _CHAT_ONLY)}
        offered = {
            tool.name: tool
            for tool in (*built_in_tools("PostgreSQL" if self.desk.database_url else "SQLite"), *own, *self.outside)
            if tool.name not in barred and _is_wanted(tool, wanted)
        }
        return replace(self, offered=offered)

    @property
    def absences(self) -> str:
        return "".join(f" The tools of {name} are not available now." for name in self.absent if self.offered)

    def named(self, name: str) -> Tool:
        if (tool := find_tool(self.offered, name)) is None:
            unknown = f'There is no tool "{name}"; use one of: {", ".join(self.offered) or "none"}.'
            raise Invalid("unknown_tool", self.absent.get(name.partition(SEPARATOR)[0], unknown))
        return tool


def _is_wanted(tool: Tool, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name, pattern) for name in (tool.name, *tool.aliases) for pattern in patterns)
