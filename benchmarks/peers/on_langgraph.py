from contextlib import asynccontextmanager
from pathlib import Path
from typing import TypedDict

from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from benchmarks.peers.steps import Steps


class State(TypedDict, total=False):
    brief: str
    titles: list[str]
    title: str
    outline: str
    text: str
    file: str


def graph_of(steps):
    async def titles(state):
        return {"titles": await steps.titles(state["brief"])}

    async def pick(state):
        return {"title": interrupt(state["titles"])}

    async def outline(state):
        return {"outline": await steps.outline(state["brief"])}

    async def article(state):
        return {"text": await steps.article(state["brief"], state["outline"])}

    async def write(state):
        return {"file": steps.write(state["title"], state["text"])} if interrupt(state["text"]) else {}

    return StateGraph(State).add_sequence([titles, pick, outline, article, write]).add_edge(START, "titles")


class Contender:
    def __init__(self, graph):
        self._graph = graph

    async def to_the_last_gate(self, brief, title):
        thread = {"configurable": {"thread_id": title}}
        await self._graph.ainvoke({"brief": brief}, thread)
        await self._graph.ainvoke(Command(resume=title), thread)
        return thread

    async def approve(self, thread):
        return Path((await self._graph.ainvoke(Command(resume=True), thread))["file"])

    async def history_events(self):
        return None


@asynccontextmanager
async def contender(url, folder):
    async with AsyncSqliteSaver.from_conn_string(str(folder / "langgraph.db")) as saver:
        yield Contender(graph_of(Steps(url, folder)).compile(checkpointer=saver))
