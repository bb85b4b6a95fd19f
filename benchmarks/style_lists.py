"""How often the style lists flag prose that people wrote. It takes the claims' development rows, for their sources."""

import argparse
import gzip
import json
from collections import Counter
from pathlib import Path

from copydesk.checks import habits
from copydesk.checks.copy import Copy
from copydesk.common.language import is_cjk, length_of
from copydesk.config.house_style import HouseStyle, profile_named
from copydesk.editorial.punctuation import with_punctuation_mended
from copydesk.models.requests import RunRequest
from copydesk.models.settings import Settings, Style

CHECKS = (habits.stock_phrases, habits.advertising_claims, habits.remarks_to_the_user, habits.placeholders)


def main(file):
    texts = {json.loads(line)["source"] for line in gzip.decompress(file.read_bytes()).splitlines()}
    house = HouseStyle(profile_named(Settings(), "wechat"), Style())
    for language, chosen in (
        ("English", [t for t in texts if not is_cjk(t)]),
        ("Chinese", list(filter(is_cjk, texts))),
    ):
        places = Counter()
        for text in chosen:
            for found in (each for check in CHECKS for each in check(Copy(text, RunRequest(brief="-"), house))):
                places[found.params.get("word", found.check).casefold()] += len(found.places)
        words = sum(map(length_of, chosen))
        print(
            f"{language}: {places.total()} places in {words:,} words, or {2000 * places.total() / words:.2f} in 2,000"
        )
        print(f"  {places.most_common(8)}")
    for name, style in (("Punctuation", Style()), ("With spacing", Style(cjk_spacing=True))):
        changed = sum(with_punctuation_mended(text, style) != text for text in chosen)
        print(f"{name}: {changed} of {len(chosen)} Chinese texts are changed.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.style_lists", description=__doc__)
    parser.add_argument("file", type=Path)
    main(parser.parse_args().file)
