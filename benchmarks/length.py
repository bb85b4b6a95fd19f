"""How well lengths are met, by copydesk and by one call to the same model. It measures length, not quality.

It takes LongBench-Write's JSON Lines file, and the endpoint from the usual variables. With none set, it uses the
fallback model.
"""

import argparse
import asyncio
import json
import os
import re
import statistics
from pathlib import Path

import openai

from benchmarks.harness import scratch_desk
from copydesk.config import pid_files
from copydesk.config.local_models import FALLBACK

VARIABLES = ("OPENAI_BASE_URL", "OPENAI_API_KEY", "COPYDESK_MODEL")
SHINGLE = 8


def units(text):
    """As the benchmark's authors count, quirks included."""
    return re.findall(r"[\u4e00-\u9fff]|\b[a-zA-Z]+\b", text)


def score(asked, got):
    if got > asked:
        return 100 * max(0, 1 - (got / asked - 1) / 3)
    return 100 * max(0, 1 - (asked / got - 1) / 2) if got else 0


def repeated_share(text):
    """Of runs of eight words. On purpose it is not the measure by which copydesk removes repeats."""
    words = units(text.lower())
    shingles = [tuple(words[at : at + SHINGLE]) for at in range(len(words) - SHINGLE + 1)]
    return 1 - len(set(shingles)) / len(shingles) if shingles else 0


async def with_copydesk(commands, row):
    asked = ("--length", row["length"], "--title", "Untitled", "--yes", "--json")
    run = (await commands("write", *asked, "--", row["prompt"])).json
    usage = run["usage"]
    return (run["draft"] or "").partition("\n")[2], usage["input_tokens"] or 0, usage["output_tokens"] or 0


async def with_one_call(commands, row):
    local = pid_files.first(commands.desk, "ollama")
    url = f"http://{local.address}/v1" if local else commands.variables["OPENAI_BASE_URL"]
    async with openai.AsyncOpenAI(base_url=url, api_key=commands.variables["OPENAI_API_KEY"] or "none") as client:
        reply = await client.chat.completions.create(
            model=commands.variables["COPYDESK_MODEL"],
            messages=[{"role": "user", "content": row["prompt"]}],
            temperature=0.5,
            max_tokens=2 * row["length"] + 200,
        )
    return reply.choices[0].message.content or "", reply.usage.prompt_tokens, reply.usage.completion_tokens


async def main(rows, keep):
    results = {with_copydesk: [], with_one_call: []}
    async with scratch_desk() as (commands, _):
        commands.variables |= {name: os.environ.get(name) for name in VARIABLES}
        commands.variables["COPYDESK_MODEL"] = commands.variables["COPYDESK_MODEL"] or FALLBACK.name
        for row in rows:
            for write, measured in results.items():
                text, *tokens = await write(commands, row)
                if keep:
                    keep.mkdir(parents=True, exist_ok=True)
                    (keep / f"{len(measured):02}-{write.__name__}.md").write_text(text, encoding="utf-8")
                got = len(units(text))
                within = abs(got - row["length"]) <= row["length"] / 10
                measured.append((score(row["length"], got), within, repeated_share(text), *tokens))
                print(f"{write.__name__}: {got} of {row['length']}, {repeated_share(text):.1%} repeated", flush=True)
    for write, measured in results.items():
        scores, within, repeated, tokens_in, tokens_out = zip(*measured, strict=True)
        print(
            f"{write.__name__}: score {statistics.mean(scores):.1f}, {sum(within)} of {len(rows)} within 10%, "
            f"{statistics.mean(repeated):.1%} repeated, {sum(tokens_in):,} tokens in, {sum(tokens_out):,} out"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.length", description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--rows", type=int, default=12, help="Spread evenly, from the shortest to the longest.")
    parser.add_argument("--longest", type=int, default=2000)
    parser.add_argument("--chinese", action="store_true", help="Take rows with Chinese in them too.")
    parser.add_argument("--keep", type=Path, help="A folder for the texts, to read them.")
    options = parser.parse_args()
    listed = sorted(map(json.loads, options.file.read_bytes().splitlines()), key=lambda row: row["length"])
    fitting = [
        row
        for row in listed
        if row["length"] <= options.longest and (options.chinese or not re.search(r"[\u4e00-\u9fff]", row["prompt"]))
    ]
    spread = {round(n * (len(fitting) - 1) / max(options.rows - 1, 1)) for n in range(options.rows)}
    asyncio.run(main([fitting[index] for index in sorted(spread)], options.keep))
