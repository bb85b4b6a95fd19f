from types import SimpleNamespace

from activities.model import batched_reads


async def test_it_pauses_only_after_a_wait_and_never_long_and_loses_no_chunk(monkeypatch):
    clock, pauses, read = SimpleNamespace(now=0.0), [], []

    async def sleep(seconds):
        pauses.append(round(seconds, 3))

    async def chunks():
        for text, waited in (("a", 0), ("b", 0.2), ("c", 0), ("d", 60), ("e", 0)):
            clock.now += waited
            yield text

    monkeypatch.setattr(batched_reads, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(batched_reads, "asyncio", SimpleNamespace(sleep=sleep))
    await batched_reads.read_in_batches(chunks(), read.append)
    assert ("".join(read), pauses) == ("abcde", [0.01, 0.1])
