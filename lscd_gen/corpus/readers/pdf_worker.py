"""Script that reads a PDF from stdin and prints the text of its pages as JSON, or null if it is encrypted.

Its arguments are the limits on memory (bytes) and text (characters). It imports no other module of this
package, so that it starts quickly.
"""

import json
import sys

import pypdfium2


def extract_pages(content: bytes, max_length: int) -> list[str] | None:
    """Return the text of each page of ``content``. Exit with a message above ``max_length`` characters."""
    pages, length = [], 0
    try:
        for page in pypdfium2.PdfDocument(content):
            pages.append(page.get_textpage().get_text_range())
            page.close()
            if (length := length + len(pages[-1])) > max_length:
                sys.exit(f"its text is longer than {max_length:,} characters")
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            return None
        sys.exit(str(error))
    return pages


if __name__ == "__main__":
    max_memory, max_text_length = map(int, sys.argv[1:])
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if not 0 <= resource.getrlimit(resource.RLIMIT_AS)[1] < max_memory:
            resource.setrlimit(resource.RLIMIT_AS, (max_memory, max_memory))
    print(json.dumps(extract_pages(sys.stdin.buffer.read(), max_text_length)))
