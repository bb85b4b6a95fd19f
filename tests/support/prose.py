"""Text of a given length, in which no sentence comes twice."""

from itertools import count

_SERIAL = count()


def prose(length, *, chinese=False):
    """Sentences of ten words or characters, five to a paragraph."""
    text = ""
    for number in range(max(round(length / 10), 1)):
        serial = f"{next(_SERIAL):07}"
        if chinese:
            text += "这是第" + serial.translate(str.maketrans("0123456789", "零一二三四五六七八九")) + "。"
        else:
            name = serial.translate(str.maketrans("0123456789", "abcdefghij"))
            text += f"Sentence {name} says a few {name} things about the leaf. "
        text = text.rstrip() + "\n\n" if number % 5 == 4 else text
    return text.strip()
