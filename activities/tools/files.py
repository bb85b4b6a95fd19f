"""`read_file`: the two folders inside the fence, and nothing else."""

from copydesk import limits
from copydesk.desk import Desk, read_text
from copydesk.errors import Invalid
from copydesk.sources.extracting import text_of
from copydesk.sources.material import Source, names_in
from copydesk.text import excerpt


def read_file(desk: Desk, path: str) -> str:
    first, _, rest = path.strip().replace("\\", "/").removeprefix("./").partition("/")
    fences = [fence for fence in (desk.output, desk.sources) if fence.root.name == first] or [desk.output, desk.sources]
    if not rest and (first in ("", ".") or len(fences) == 1):
        return "\n".join(f"{fence.root.name}/{name}" for fence in fences for name in names_in(fence)) or "No files."
    refusals = []
    for fence in fences:
        try:
            name = fence.admit(path)
        except Invalid as refusal:
            refusals.append(refusal)
            continue
        if (file := fence.locate(name)).exists():
            # What is in output/ may be written back, so its markup is kept.
            is_as_is = file.suffix.lower() not in (".pdf", ".docx")
            is_as_is &= fence.root.name == "output" and file.stat().st_size <= limits.SOURCE_FILE_BYTES
            source = Source.within_limit(name, read_text(file) if is_as_is else text_of(file, name))
            return source.text + "\n[Truncated: only the first 1 MiB of this file's text is shown.]" * source.cut
    if len(refusals) == len(fences):
        raise Invalid("path_refused", f'"{excerpt(path, 120)}" is refused; name a file inside sources/ or output/.')
    raise Invalid("missing_source", f'There is no "{excerpt(path, 120)}"; read sources/ or output/ for a list.')
