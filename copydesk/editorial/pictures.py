"""Pictures: which names can be one, what a file holds, and a copy that fits a format's or a destination's limits."""

import base64
import io
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Self
from urllib.parse import quote, unquote

from pathvalidate import is_valid_filename

from copydesk.common import limits
from copydesk.common.fence import Fence
from copydesk.common.text import excerpt, one_line, sha256
from copydesk.errors import Invalid
from copydesk.models.views import Picture

SUFFIXES = {"image/jpeg": ".jpg", "image/png": ".png", "image/gif": ".gif", "image/webp": ".webp"}
NAMED_SUFFIXES = (*SUFFIXES.values(), ".jpeg")
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|[/#]|$", re.IGNORECASE)
_MARKUP = re.compile(r"[][\\*_`<&~$]")
_NOT_IN_AN_ADDRESS = re.compile(r"[\s()<>%#?&]")
_WRONG_KIND = "is not a JPEG, PNG, GIF or WebP picture; save it as one of those"
_TOO_LARGE = (
    f"is too large: the limit is {limits.PICTURE_BYTES // limits.MIB} MiB and "
    f"{limits.PICTURE_PIXELS // 10**6} megapixels; save a smaller copy"
)
_LONGEST_SIDES = (2560, 1920, 1280, 960, 640)


def name_at(address: str) -> str | None:
    """The file that an image in a text names. None if it is on the web, or is a path on the site itself."""
    return None if _ELSEWHERE.match(address) else plain_name(unquote(address))


def is_a_picture(name: str) -> bool:
    return name.lower().endswith(NAMED_SUFFIXES)


def mark_for(name: str, alt: str) -> str:
    """The Markdown that shows a picture."""
    words = _MARKUP.sub(lambda found: f"&#{ord(found[0])};", one_line(alt))
    return f"![{words}]({_NOT_IN_AN_ADDRESS.sub(lambda found: quote(found[0]), name)})"


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def plain_name(typed: str) -> str:
    return str(PurePosixPath(typed.strip().replace("\\", "/")))


@dataclass(frozen=True)
class PictureBytes:
    picture: Picture
    content: bytes

    @classmethod
    def of(cls, typed: str, content: bytes) -> Self:
        """Raises unless it is a whole picture, of a kind that browsers show and that can run no script."""
        from PIL import ExifTags, Image, UnidentifiedImageError

        name = _checked_name(typed)
        if len(content) > limits.PICTURE_BYTES:
            raise _refusal(name, "size", _TOO_LARGE)
        try:
            with Image.open(io.BytesIO(content), formats=("JPEG", "PNG", "GIF", "WEBP")) as image:
                width, height = image.size
                if width * height > limits.PICTURE_PIXELS:
                    raise _refusal(name, "size", _TOO_LARGE)
                media_type = "image/jpeg" if image.format == "MPO" else Image.MIME[image.format or ""]
                image.draft("RGB", (64, 64))
                image.load()
                has_location = bool(image.getexif().get_ifd(ExifTags.IFD.GPSInfo))
        except Image.DecompressionBombError:
            raise _refusal(name, "size", _TOO_LARGE) from None
        except UnidentifiedImageError:
            raise _refusal(name, "kind", _WRONG_KIND) from None
        except (OSError, SyntaxError, ValueError):
            raise _refusal(name, "broken", "is damaged or cut off; open it, and save it again") from None
        picture = Picture(
            name=name,
            media_type=media_type,
            width=width,
            height=height,
            bytes=len(content),
            sha256=sha256(content),
            has_location=has_location,
        )
        return cls(picture, content)

    @classmethod
    def from_folder(cls, fence: Fence, typed: str) -> Self:
        name = _checked_name(typed)
        try:
            with fence.locate(fence.admit(name)).open("rb") as file:
                return cls.of(name, file.read(limits.PICTURE_BYTES + 1))
        except FileNotFoundError:
            raise _refusal(name, "missing", "is not in sources/; put it there, or upload it") from None
        except OSError as error:
            raise _refusal(name, "broken", f"cannot be opened ({error.strerror}); check its rights") from None

    @property
    def data_url(self) -> str:
        return data_url(self.picture.media_type, self.content)

    def fitted(self, media_types: Collection[str], most_bytes: int = limits.PICTURE_BYTES) -> Self:
        """Itself if it fits. Otherwise a PNG, or else the largest JPEG that does."""
        from PIL import Image, ImageOps

        if self.picture.media_type in media_types and len(self.content) < most_bytes:
            return self
        with Image.open(io.BytesIO(self.content)) as stored:
            image = ImageOps.exif_transpose(stored).convert("RGBA")
        if self.picture.media_type not in media_types:
            image.save(saved := io.BytesIO(), "PNG")
            if saved.tell() < most_bytes:
                return self.of(self.picture.name, saved.getvalue())
        on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
        for side in _LONGEST_SIDES:
            on_white.thumbnail((side, side))
            on_white.save(saved := io.BytesIO(), "JPEG", quality=85)
            if saved.tell() < most_bytes:
                break
        return self.of(self.picture.name, saved.getvalue())


def _checked_name(typed: str) -> str:
    """It becomes a path beside the article's file, so it may not lead out, or end as a page or a script does."""
    path = PurePosixPath(plain_name(typed))
    is_valid = all(is_valid_filename(part, platform="universal") and not part.startswith(".") for part in path.parts)
    if not is_valid or len(path.parts) > limits.PATH_DEPTH // 2:
        raise _refusal(typed, "name", "is not a plain file name inside sources/; rename it")
    if path.suffix.lower() not in NAMED_SUFFIXES:
        raise _refusal(typed, "kind", _WRONG_KIND)
    return str(path)


def _refusal(name: str, why: str, problem: str) -> Invalid:
    shown = excerpt(name, 200)
    return Invalid("bad_picture", f'The picture "{shown}" {problem}.', picture=shown, why=why)
