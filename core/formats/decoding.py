"""Turning the bytes of a user's file into text."""

import codecs
import math
import re
from dataclasses import dataclass

from charset_normalizer import CharsetMatch, from_bytes

_UNICODE = ("utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be")
_CODE_PAGES = (
    "cp1252", "cp1250", "cp1251", "cp1254", "gb18030", "cp932", "cp949", "cp950", "mac_roman",
)  # fmt: skip
# The library misreads a third of short Western files, as a few accents fit many code pages. So
# cp1252 ranks first, unless there is a run of high bytes that are not its punctuation.
_OTHER_SCRIPT = re.compile(rb"(?!.?[\x85\x91-\x97\xa0]{3})[\x80-\xff]{4}")


@dataclass(frozen=True)
class Decoding:
    text: str
    encoding: str
    # Neither Unicode nor named by the setting `file_encoding`, so its letters may be wrong.
    guessed: bool

    def warnings(self, name: str) -> list[str]:
        """What to tell the user about the file `name`. Every caller must pass these on."""
        advice = "If its letters look wrong, set file_encoding."
        warning = f"{name} is not Unicode and was read as {self.encoding}. {advice}"
        return [warning] if self.guessed else []


def decodings(
    data: bytes, file_encoding: str | None = None, *, allow_nul: bool = False
) -> list[Decoding]:
    """Each text that the bytes may be, likeliest first. Empty if they are not text.

    Valid UTF-8, a byte order mark or `file_encoding` settles it. A NUL marks binary data, except
    as padding at the end or, with `allow_nul`, in UTF-8.
    """
    code_pages = [codecs.lookup(file_encoding).name] if file_encoding else _CODE_PAGES
    matches = from_bytes(
        data,
        cp_isolation=[*_UNICODE, *code_pages],
        # Tables are full of symbols, which the default threshold takes for a wrong encoding.
        threshold=math.inf,
        # A file's own "charset=" is often left over from before it was saved again.
        preemptive_behaviour=False,
    )
    texts = [match for match in matches if _is_text(match, allow_nul)]
    certain = [match for match in texts if match.bom or match.encoding == "utf_8"]
    western = [match for match in texts if "cp1252" in match.could_be_from_charset]
    if not (certain or _OTHER_SCRIPT.search(data)):
        texts.sort(key=lambda match: match not in western)
    return [
        Decoding(
            str(match).rstrip("\0"),
            "cp1252" if match in western and not certain else codecs.lookup(match.encoding).name,
            guessed=not (file_encoding or match.encoding in _UNICODE),
        )
        for match in certain or texts
    ]


def unicode_text(data: bytes) -> str | None:
    """For a file in which no letter may be guessed, such as a config. None if it is not Unicode."""
    return next((found.text for found in decodings(data)[:1] if not found.guessed), None)


def _is_text(match: CharsetMatch, allow_nul: bool) -> bool:
    text = str(match).rstrip("\0")
    if "\0" in text:
        return allow_nul and match.encoding == "utf_8"
    # Nearly any bytes decode as UTF-16 with no mark, but hardly ever to ASCII characters.
    is_unmarked, sample = match.encoding in ("utf_16_le", "utf_16_be"), text[:2000]
    return not is_unmarked or len(re.findall(r"[\t-~]", sample)) > len(sample) / 10
