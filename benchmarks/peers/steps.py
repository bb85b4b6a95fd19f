"""The work that the three peers share, so that they differ only in how it is run."""

import json
from pathlib import Path

import openai


class Steps:
    def __init__(self, url, folder):
        self._client, self._folder = openai.AsyncOpenAI(base_url=url, api_key="none"), folder

    async def _ask(self, prompt):
        messages = [{"role": "user", "content": prompt}]
        chunks = await self._client.chat.completions.create(model="mock", messages=messages, stream=True)
        return "".join([choice.delta.content or "" async for chunk in chunks for choice in chunk.choices])

    async def titles(self, brief):
        return json.loads(await self._ask(f'Give "titles" for: {brief}'))["titles"]

    async def outline(self, brief):
        return await self._ask(f'Plan the "sections" of: {brief}')

    async def article(self, brief, outline):
        return await self._ask(f"Write: {brief}\n{json.loads(outline)['sections']}")

    def write(self, title, text):
        (file := Path(self._folder, f"{title}.md")).write_text(text, encoding="utf-8")
        return str(file)
