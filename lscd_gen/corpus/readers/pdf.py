"""Reader for the text layer of PDF files."""

import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lscd_gen.corpus.files import MAX_TEXT_LENGTH
from lscd_gen.corpus.items import Exclusion, Item, Text
from lscd_gen.corpus.readers.file_contents import read_bytes
from lscd_gen.corpus.readers.gutenberg import strip_gutenberg_licence
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout

MAX_PDF_SIZE = 500_000_000
MAX_PDF_MEMORY = 500_000_000
"""Bytes of address space for PDFium, beyond twice the file size."""
BASE_TIMEOUT_SECONDS, TIMEOUT_SECONDS_PER_MEGABYTE = 20, 10

_WORKER_PATH = Path(__file__).with_name("pdf_worker.py")
_PAGE_NUMBER_PATTERN = re.compile(r"\d+")
# PDFium replaces a hyphen and the line break after it with one of these characters.
_HYPHEN_MARK_PATTERN = re.compile("[\x02\ufffe]")


def read_pdf(path: Path, defaults: Text, layout: Layout) -> Iterator[Item]:
    """Yield ``defaults`` with the text of ``path``, or an exclusion if it has none. ``layout`` is unused.

    The file's own author and date are ignored, since they usually describe the scan or the conversion.
    """
    pages = _extract_pages(path)
    if pages is None:
        yield Exclusion("PDF files that require a password", path.name)
    elif not any(map(str.strip, pages)):
        yield Exclusion("PDF files without a text layer", path.name)
    else:
        defaults.text = _join_pages([_HYPHEN_MARK_PATTERN.sub("-\n", page) for page in pages])
        yield strip_gutenberg_licence(defaults)


def _extract_pages(path: Path) -> list[str] | None:
    """Run PDFium in a subprocess, because it has no limits of its own on decompression or recursion."""
    content = read_bytes(path, MAX_PDF_SIZE)
    timeout = BASE_TIMEOUT_SECONDS + TIMEOUT_SECONDS_PER_MEGABYTE * len(content) // 1_000_000
    max_memory = MAX_PDF_MEMORY + 2 * len(content)
    command = [sys.executable, "-P", str(_WORKER_PATH), str(max_memory), str(MAX_TEXT_LENGTH)]
    try:
        process = subprocess.run(command, input=content, capture_output=True, timeout=timeout, check=False)
    except subprocess.TimeoutExpired:
        raise InputError(f"Extracting the text of {path} took over {timeout} seconds.", "Split it.") from None
    if process.returncode:
        last_line = process.stderr.decode(errors="replace").strip().rpartition("\n")[2].rstrip(".")
        memory_message = f"PDFium crashed or exceeded {max_memory:,} bytes of memory"
        raise InputError(
            f"{path} can't be read as PDF: {last_line if process.returncode == 1 else memory_message}."
        )
    pages: list[str] | None = json.loads(process.stdout)
    return pages


def _join_pages(pages: list[str]) -> str:
    """Join ``pages`` without page numbers, and without first and last lines that recur as running heads."""
    page_lines = [page.strip().splitlines() for page in pages]

    def mask_numbers(line: str) -> str:
        return _PAGE_NUMBER_PATTERN.sub("0", line).strip(" -–[]")

    edge_counts = Counter(
        key
        for lines in page_lines
        for key in set(map(mask_numbers, lines[:1] + lines[-1:]))
        if len(lines) > 1
    )
    running_heads = {"0"} | {key for key, count in edge_counts.items() if count >= max(3, len(pages) / 3)}
    return "\n".join(
        line
        for lines in page_lines
        for index, line in enumerate(lines)
        if 0 < index < len(lines) - 1 or mask_numbers(line) not in running_heads
    )
