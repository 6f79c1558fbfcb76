import json
from compression import zstd

import pytest

from lscd_gen.corpus import collect_usages
from lscd_gen.errors import InputError

TWEET = {"id_str": "1", "created_at": "Thu May 14 01:38:56 +0000 2010", "user": {"screen_name": "ann"}}
FULL_TEXT = "@mill_news The mill &amp; its weir https://example.org/mill/2"


def read_usages(path):
    return collect_usages(path, "mill", "decade", language="en")


def test_reddit_dump_with_a_long_window_is_read(tmp_path):
    post = {"author": "ann", "subreddit": "mill", "created_utc": "1293840000"}
    rows = [
        post
        | {"id": "a", "body": "See [my mill](https://example.org/mill) in r/mill &amp;amp; ask /u/mill."},
        post | {"id": "b", "body": "[deleted]"},
        post | {"id": "c", "title": "A mill", "selftext": "[removed]", "author": "[deleted]"},
        post | {"id": "d", "body": "A mill with no date.", "created_utc": "soon"},
    ]
    rows[2] |= {"created_utc": 1609459200.0, "media_embed": {"content": "<iframe mill>"}}
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 28})
    content = "\n".join([*map(json.dumps, rows), '{"id": "trunc']).encode()
    (tmp_path / "RC_2011-01.zst").write_bytes(compressor.compress(content) + compressor.flush())
    with pytest.raises(zstd.ZstdError):
        zstd.decompress((tmp_path / "RC_2011-01.zst").read_bytes())
    concordance = read_usages(tmp_path)
    assert [(usage.date, usage.context, usage.metadata.get("author")) for usage in concordance.usages] == [
        ("2011-01-01", "See my mill in r/… & ask u/….", "ann"),
        ("2021-01-01", "A mill", None),
    ]
    assert concordance.account.left_out == {"empty": 1, "malformed rows": 2}


@pytest.mark.parametrize(
    ("name", "template", "fields"),
    [
        ("a.jsonl", "%s", {"text": FULL_TEXT, "quoted_status": {"full_text": "Another mill"}}),
        ("a.jsonl", "%s", {"text": "The mi…", "extended_tweet": {"full_text": FULL_TEXT}}),
        ("a.jsonl", "%s", {"text": "RT @ann: The mi…", "retweeted_status": TWEET | {"text": FULL_TEXT}}),
        ("a.jsonl", '{"data": [%s], "meta": {}}', {"text": FULL_TEXT}),
        ("tweets.js", 'window.YTD.tweets.part0 = [\n{"tweet": %s}\n]', {"full_text": FULL_TEXT}),
    ],
)
def test_tweet_formats_yield_the_full_text_without_urls_or_handles(tmp_path, name, template, fields):
    (tmp_path / name).write_text(template % json.dumps(TWEET | fields | {"source": "<a href=x>Web</a>"}))
    (usage,) = read_usages(tmp_path / name).usages
    assert (usage.year, usage.context, usage.source) == (2010, "@… The mill & its weir", "ann")


def test_dump_whose_dates_are_all_unreadable_is_rejected(tmp_path):
    (tmp_path / "a.csv").write_text("created_at,text\n02/03/19,A mill.\n03/03/19,Two mills.\n")
    with pytest.raises(InputError, match="date_format"):
        read_usages(tmp_path / "a.csv")


def test_truncated_zstandard_file_is_rejected(tmp_path):
    (tmp_path / "a.csv.zst").write_bytes(zstd.compress(b"date,text\n1851,A mill.\n")[:-4])
    with pytest.raises(InputError, match=r"Can't read .*a\.csv\.zst"):
        read_usages(tmp_path / "a.csv.zst")
