"""Detection of unsupported file formats, so that an error can name the format."""

import re
from collections.abc import Collection, Sequence

from rules.refusal import Refusal

_FORMATS_BY_SIGNATURE = {
    rb"%PDF": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp(?:hei|avif)": "a picture",
    rb"\x1f\x8b": "a gzip archive",
    rb"7z\xbc\xaf|Rar!\x1a": "an archive",
    rb"\{\\rtf": "an RTF document",
    rb"SQLite format": "a database",
}
_FORMATS_BY_TEXT_PATTERN = {
    r'\{\s*["}]|\[\s*[\[{"\]]': "JSON",
    # A TOML file or a Markdown list may also have a bracket after a `#` line.
    r'(?:(?://|#)[^\n]*+\s*+|/\*(?>(?s:.*?)\*/)\s*+)++(?:\[\s*+)?\{\s*+"': "JSON",
    r"<!doctype html|<html|<table": "a web page",
    r"<\?xml|<[a-z][^<>]*>\s*<": "XML",
    r"(?:---\s+)?(?:\w+:\s+)?- \w+: ": "YAML",
    r"\[\[?[\w.]+\]\]?\s+\w+ = ": "TOML",
}
_FORMATS_BY_ZIP_MEMBER = {
    "word/": "a Word document",
    "ppt/": "a PowerPoint file",
    "Index/": "an Apple Numbers or Pages file",
    "content.xml": "an OpenDocument file that is not a spreadsheet",
}


def build_unsupported_format_error(format_name: str) -> Refusal:
    return Refusal(
        f"That file is {format_name}, which this command does not read. "
        "Save the table as CSV, TSV, xlsx or ods."
    )


def reject_binary_formats(content: bytes) -> None:
    for pattern, format_name in _FORMATS_BY_SIGNATURE.items():
        if re.match(pattern, content, re.DOTALL):
            raise build_unsupported_format_error(format_name)


def reject_text_formats(text: str, allowed_formats: Collection[str] = ()) -> None:
    if "\0" in text.rstrip("\0"):
        raise build_unsupported_format_error("binary data")
    if (format_name := detect_text_format(text)) and format_name not in allowed_formats:
        raise build_unsupported_format_error(format_name)


def detect_text_format(text: str) -> str | None:
    """Return the name of the structured format that `text` starts like, if any."""
    for pattern, format_name in _FORMATS_BY_TEXT_PATTERN.items():
        if re.match(pattern, text.lstrip(), re.IGNORECASE):
            return format_name
    return None


def build_unsupported_zip_error(member_names: Sequence[str]) -> Refusal:
    format_names = (
        format_name
        for prefix, format_name in _FORMATS_BY_ZIP_MEMBER.items()
        if any(member_name.startswith(prefix) for member_name in member_names)
    )
    return build_unsupported_format_error(next(format_names, "a zip archive"))
