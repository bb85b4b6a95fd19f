"""Markdown from a seed: the blocks that models write, filled with all that renderers disagree on."""

import random

# fmt: off
WORDS = [
    "tea", "Leaves", "a", "茶", "春山雨后青，", "注意：", "“围栏”", "（含税）", "。", "12", "50%", "3.5", "€", "😀",
    "é", "30*40*50", "30cm*40cm*50cm", "30 * 40", "长30*宽40", "2**10", "80~85", "2~3分钟", "80~~85", "~5",
    "1_000_000", "snake_case", "__init__", "____", "$5", "$10", "$$", r"\(x^2\)", r"\(a_1*b_1\)", r"\[y = 2x\]",
    "$$a*b*c$$", r"$\{a\}$", r"\(|x|\)", "List<String>", "Map<K, V>", "<std::vector>", "a < b", "<<", ">>", "<b>",
    "</div>", "<!--", "<!--more-->", "<script>alert(1)</script>", "<br>", "<br/>", "&amp;", "&copy;", "&amp;lt;",
    "&nbsp;", "&#42;", "R&D", "--", "---", "...", "....", "(c)", "it's", '"so"', "'90s", ":smile:", "{.wide}",
    "{#id}", "{{< figure >}}", "{{% note", "{{</* a */>}}", "https://example.com/a_b_c",
    "https://example.com/~x/--y", "www.example.com", "li@example.com", "<https://example.com/x>", "<li@example.com>",
    "[1]", "[2][3]", r"\[4\]", "[x]", "[ ]", "[^1]", "[^2]", "[^b]", "[^none]", "[ref]", r"C:\tea", "\\", r"\*",
    r"\|", "|", "!", "#", ":", "+", "-", "=", "1.", "(", ")", "[", "]", "*", "**", "_", "~", "~~", "`",
]
WRAPPERS = [
    "**{}**", "**{}**", "*{}*", "_{}_", "~~{}~~", "***{}***", "`{}`", "`` {} ``", "[{}](https://example.com/a?b=1&c=2)",
    '[{}](https://example.com/Tea_(drink) "A \\"title\\"")', "[{}][ref]", "![{}](https://example.com/a.png)",
]
MARKERS = ["- ", "- ", "* ", "+ ", "1. ", "7. ", "0) ", "- [ ] ", "- [x] ", "1. [X] "]
# fmt: on


class _Writer(random.Random):
    def line(self, depth=0):
        parts = [
            self.choice(WRAPPERS).format(self.line(depth + 1))
            if depth < 2 and self.random() < 0.2
            else self.choice(WORDS)
            for _ in range(self.randint(1, 5 - depth))
        ]
        return "".join(part + self.choice([" ", " ", ""]) for part in parts).strip()

    def paragraph(self):
        return self.choice(["\n", "\n", "  \n", "\\\n"]).join(self.line() for _ in range(self.randint(1, 3)))

    def table(self):
        width = self.randint(1, 3)
        rules = [self.choice(["---", ":--", "--:", ":-:"]) for _ in range(width)]
        rows = [[self.line(1) for _ in range(self.choice([width, width, width + 1, 1]))] for _ in range(2)]
        return "\n".join(f"| {' | '.join(row)} |" for row in (["Head"] * width, rules, *rows))

    def items(self, depth):
        marker = self.choice(MARKERS)
        indent = " " * (marker.index(" ") + 1)
        items = (marker + self.blocks(depth + 1).replace("\n", f"\n{indent}") for _ in range(self.randint(1, 3)))
        return self.choice(["\n", "\n\n"]).join(items)

    def block(self, depth):
        match self.randrange(14 if depth < 3 else 10):
            case 0:
                return f"{'#' * self.randint(1, 6)} {self.line(1)}"
            case 1:
                return self.table()
            case 2:
                return f"```{self.choice(['', 'python', 'goat', 'go {linenos=true}'])}\n{self.paragraph()}\n```"
            case 3:
                return self.choice(["\\[\na_1 * b_1\n- c\n=\nd \\\\\n\\]", "$$\nx^2\n$$", "---", "Term\n: Meaning"])
            case 4:
                return self.choice(["[ref]: https://example.com/r", "[1]: https://example.com/1", "[2]: 账本"])
            case 10 | 11:
                return self.items(depth)
            case 12:
                return "> " + self.blocks(depth + 1).replace("\n", "\n> ")
            case 13:
                return f"[^{self.choice('12b')}]: " + self.blocks(depth + 2).replace("\n", "\n    ")
        return self.paragraph()

    def blocks(self, depth):
        count = self.randint(1, 2) if depth else self.randint(2, 6)
        return self.choice(["\n\n", "\n\n", "\n"]).join(self.block(depth) for _ in range(count))


def generated(seed):
    writer = _Writer(seed)
    title = writer.choice(["Tea", "**Tea** for *two*", '30*40*50 "boxes" -- `List<T>`', "春茶 &amp; <b>"])
    return f"# {title}\n\n{writer.blocks(0)}\n\n[^1]: {writer.line()}\n"
