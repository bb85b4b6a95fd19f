"""The desk's own tools. Their descriptions tell the model where the fence is, and what a person must approve."""

from pydantic import AliasChoices, BaseModel, Field

from activities.tools import run_select
from activities.tools.tool import Tool
from copydesk.common import limits
from copydesk.models.fields import Brief, Content, Name, PathText, SourceName, Title
from copydesk.models.requests import Format
from copydesk.record.transcript import Route


class AgentRequest(BaseModel):
    request: Brief = Field(description="All that the agent needs. It sees nothing of this conversation.")


class WriteArticle(BaseModel):
    brief: Brief = Field(validation_alias=AliasChoices("brief", "request"))
    title: Title | None = Field(None, description="Only if the user gave one.")
    length: int | None = Field(None, ge=1, le=limits.LENGTH, description="Words, or Chinese characters.")
    language: Name | None = None
    profile: Name | None = Field(None, description="blog, wechat, xiaohongshu, zhihu or toutiao.")
    format: Format | None = None
    sources: list[SourceName] = Field([], max_length=limits.SOURCES, description="Files in sources/.")
    auto_title: bool = Field(False, description="Only if the user does not want to pick the title.")


class WebSearch(BaseModel):
    query: Brief


class ReadFile(BaseModel):
    path: PathText = Field(description="Such as sources/notes.md or output/tea.md. A folder gives a list.")


class WriteFile(BaseModel):
    path: PathText = Field(description="Relative to output/.")
    content: Content = Field(description="The whole file.")


class RunSelect(BaseModel):
    sql: Brief


def agent_tool(name: str, description: str) -> Tool:
    return Tool(name, description, AgentRequest, Route.AGENT)


def built_in_tools(dialect: str) -> list[Tool]:
    return [
        agent_tool("title", "Proposes up to five titles. It saves nothing."),
        agent_tool("outline", "Plans an outline. It saves nothing."),
        agent_tool("article", "Writes or rewrites a text, which you must put in the request. It saves nothing."),
        Tool(
            "write_article",
            "Makes a whole new article, from titles to a file in output/. A person picks the title and approves the "
            "file, which may take days. Use it when the user wants a finished article, and for nothing less.",
            WriteArticle,
            Route.CHILD,
        ),
        Tool("web_search", "Searches the web, and gives passages of the pages.", WebSearch, Route.READ),
        Tool(
            "read_file",
            "Reads the first 1 MiB of a file in sources/ or output/. Nothing outside those two folders can be read.",
            ReadFile,
            Route.READ,
        ),
        Tool(
            "write_file",
            "Writes a file in output/, or replaces one, once a person has approved the exact text. Nothing outside "
            "output/ can be written. It gives the path and the bytes, or the person's answer.",
            WriteFile,
            Route.WRITE_GATE,
            "write",
        ),
        Tool(
            "run_select",
            f"Runs one {dialect} SELECT on the desk's record, which it cannot change. It gives {run_select.ROWS} rows "
            f"at most. Times are UTC. Tables: {run_select.SCHEMA}",
            RunSelect,
            Route.READ,
        ),
    ]
