"""Reading a dictionary in DMLex JSON."""

from collections.abc import Iterator
from pathlib import Path

from pydantic_core import from_json

from lscd_gen.corpus.encodings import Encoding
from lscd_gen.corpus.files import read_text
from lscd_gen.errors import InputError
from lscd_gen.schemas.dictionary import ListedSense


def iter_dmlex_senses(path: Path, encoding: Encoding) -> Iterator[ListedSense]:
    """Yield the senses of the resource or single entry at ``path``, decoded with ``encoding``."""
    text = read_text(path, encoding)
    try:
        resource = from_json(text)
        for entry in resource.get("entries", [resource]):
            pos_tags = entry.get("partsOfSpeech", [])
            for sense in entry.get("senses", []):
                definitions = [definition["text"] for definition in sense.get("definitions", [])]
                yield ListedSense(
                    id=sense.get("id", ""),
                    headword=entry["headword"],
                    definition="; ".join(definitions) or sense.get("indicator", ""),
                    pos=pos_tags[0] if len(pos_tags) == 1 else "",
                    examples=[example["text"] for example in sense.get("examples", [])],
                )
    except (ValueError, AttributeError, KeyError, TypeError) as error:
        raise InputError(
            f"The dictionary {path} is not DMLex JSON ({type(error).__name__}: {error})."
        ) from error
