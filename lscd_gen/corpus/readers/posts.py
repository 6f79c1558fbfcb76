"""Normalisation of Reddit and Twitter posts."""

import html
import re
from collections.abc import Iterator, Mapping
from typing import Any

POST_COLUMN_NAMES = frozenset(("createdutc", "subreddit", "createdat", "tweet", "tweetid"))
"""Normalised column names, any of which identifies a table of posts."""

_DELETED_VALUES = ("[deleted]", "[removed]")
_ENTITY_PATTERN = re.compile(r"&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z]{2,8});", re.I)
_RETWEET_PREFIX_PATTERN = re.compile(r"\ART @\w+: ")
_MARKDOWN_LINK_PATTERN = re.compile(r"\[([^\[\]\n]{0,300})\]\((?:https?://|/)[^\s()]{0,2000}\)")
_URL_PATTERN = re.compile(r" ?\b(?:https?://|www\.|pic\.twitter\.com/)\S*[^\s.,;:!?)]", re.I)
_HANDLE_PATTERN = re.compile(r"(?<![\w/])(?:(@)\w+|/?([ur]/)[\w-]{3,})")


def iter_posts(record: Any) -> Iterator[Any]:
    """Yield ``record``, or the posts that it wraps, without nested objects such as quoted posts."""
    wrapped = record.get("tweet", record.get("data")) if isinstance(record, Mapping) else None
    posts: list[Any] = wrapped if isinstance(wrapped, list) else [wrapped]
    if posts and all(map(_is_post, posts)):
        yield from map(_flatten_post, posts)
    else:
        yield _flatten_post(record) if _is_post(record) else record


def _is_post(record: Any) -> bool:
    return isinstance(record, Mapping) and (
        "created_utc" in record
        or ("created_at" in record and any(name in record for name in ("id_str", "user", "author_id")))
    )


def _flatten_post(post: Mapping[str, Any]) -> dict[str, Any]:
    row = {name: value for name, value in post.items() if not isinstance(value, dict | list)}
    # The top-level text of a retweet or a long tweet is truncated.
    original = _get_object(post, "retweeted_status") or post
    if full_text := (
        _get_object(original, "extended_tweet").get("full_text")
        or _get_object(original, "note_tweet").get("text")
        or original.get("full_text")
        or original.get("text")
    ):
        row["text"] = full_text
        row.pop("full_text", None)
    account = _get_object(original, "user") or _get_object(original, "author")
    if handle := account.get("screen_name") or account.get("username"):
        row["author"] = handle
    return row


def _get_object(post: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    value = post.get(name)
    return value if isinstance(value, dict) else {}


def clean_post_cell(cell: str) -> str:
    """Return ``cell``, or an empty string for a deletion marker or Twitter's link to the client."""
    return "" if cell in _DELETED_VALUES or (cell.startswith("<a href") and cell.endswith("</a>")) else cell


def clean_post_text(text: str) -> str:
    """Return ``text`` with entities decoded, URLs removed, and each handle replaced by an ellipsis."""
    # Reddit escapes the entities that users type, as in &amp;nbsp;.
    for _ in range(2):
        text = _ENTITY_PATTERN.sub(lambda entity: html.unescape(entity[0]), text)
    text = _MARKDOWN_LINK_PATTERN.sub(r"\1", _RETWEET_PREFIX_PATTERN.sub("", text))
    return _HANDLE_PATTERN.sub(r"\1\2…", _URL_PATTERN.sub("", text))
