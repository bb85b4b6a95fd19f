"""What stands before an item of a list."""

_ROMAN = ((100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"))
_LAST_IN_LETTERS = 1000


def marker(family: str, number: int) -> str:
    if family == "bullet":
        return "-"
    if not 0 < number <= _LAST_IN_LETTERS:
        return f"{number}."
    if family.endswith("alpha"):
        repeats, letter = divmod(number - 1, 26)
        written = chr(ord("a") + letter) * (repeats + 1)
    elif family.endswith("roman"):
        written = ""
        for value, numeral in _ROMAN:
            count, number = divmod(number, value)
            written += numeral * count
    else:
        written = str(number)
    return f"{written.upper() if family.startswith('upper') else written}."
