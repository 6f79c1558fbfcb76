import io
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from zipfile import ZipFile

import httpx
import pytest

import lscd_gen
from lscd_gen import Analysis
from lscd_gen.export.formats import EXPORTERS
from lscd_gen.webapp.routes import MAX_BODY_BYTES
from tests.support.analyses import build_analysis, build_entry
from tests.support.planted_change import PERIODS, embed_topics, get_topic

pytestmark = [pytest.mark.slow, pytest.mark.timeout(180)]


def post_corrections(client, analysis):
    return client.post("corrections", content=analysis.corrections.model_dump_json())


def wait_for_job(client):
    while (job := client.get("state").json()["job"])["state"] in ("running", "cancelling"):
        time.sleep(0.05)
    return job


def run_job(client, endpoint, **fields):
    assert client.post(endpoint, json=fields).status_code == 202
    return wait_for_job(client)


def test_requests_without_token_or_with_foreign_headers_are_refused(analysis_directory, start_server):
    server, client = start_server(analysis_directory)
    origin = "/".join(server.url.split("/")[:3])
    assert origin.startswith("http://127.0.0.1:")
    assert client.get("", headers={"Origin": origin}).status_code == 200
    for path in ("/", "/state", "/wrong/state", "/é/", server.url.removeprefix(origin)[:-2] + "/"):
        assert client.get(origin + path).status_code == 403
    body = Analysis.load(analysis_directory).define("mouse", 1, "a pest").corrections.model_dump_json()
    for headers in ({"Host": "foreign.test"}, {"Origin": "http://foreign.test"}, {"Origin": "null"}):
        assert client.get("", headers=headers).status_code == 403
        assert client.post("corrections", content=body, headers=headers).status_code == 403
    assert not Analysis.load(analysis_directory).corrections.words


def test_invalid_requests_get_clear_errors(analysis_directory, start_server):
    server, client = start_server(analysis_directory)
    foreign = build_analysis(build_entry("tree", {"a plant": (5, 5)})).define("tree", 1, "an oak")
    judgment = {"first": "a", "second": "b", "annotator": "Ada", "judgment": 4}
    for response, status, fragment in [
        (client.get("entry?word=cat"), 404, "'cat'"),
        (client.get("download?name=pdfx"), 400, "'pdfx'"),
        (client.get("finer?word=mouse"), 400, "no vectors"),
        (client.get("pair?word=zyzzyva&annotator=a"), 400, "fewer than two"),
        (client.get("pair?word=mouse&annotator==1"), 400, "invalid"),
        (client.post("corrections", content="{"), 400, "invalid"),
        (client.post("corrections", content=b" " * (MAX_BODY_BYTES + 1)), 413, "exceeds"),
        (client.post("judgments?word=mouse", json=judgment | {"judgment": 5}), 400, "judgment"),
        (client.post("judgments?word=mouse", json=judgment), 400, "not two usages"),
        (post_corrections(client, foreign), 400, "another analysis"),
        (client.post("words", json={"words": "cat"}), 400, "No corpus"),
    ]:
        assert (response.status_code, fragment in response.text) == (status, True), response.text
    assert "missing" in run_job(client, "corpus", path=str(analysis_directory / "missing"))["message"]
    with pytest.raises(lscd_gen.InputError, match="Cannot listen"):
        lscd_gen.serve(analysis_directory, port=httpx.URL(server.url).port, browser=False, block=False)


def test_concurrent_corrections_are_all_saved_and_reach_the_report_on_stop(analysis_directory, start_server):
    server, client = start_server(analysis_directory)
    original = Analysis.load(analysis_directory)
    corrected = [original.discard("mouse", usage.id) for usage in original["mouse"].usages[:6]]
    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(lambda analysis: post_corrections(client, analysis).is_success, corrected * 2))
    expected = Analysis.load(analysis_directory)
    assert len(expected.corrections.steps["mouse"]) == 6
    server.stop()
    saved = json.loads((analysis_directory / "analysis.json").read_text("utf-8"))
    assert saved == json.loads(expected.findings.model_dump_json())


def test_changes_by_another_process_are_loaded(analysis_directory, start_server):
    _, client = start_server(analysis_directory)
    analysis = Analysis.load(analysis_directory)
    analysis.append_corrections(analysis_directory, analysis.define("mouse", 1, "a pest").corrections)
    client.get("state")
    assert "a pest" in client.get("entry?word=mouse").text
    analysis.join(build_analysis(build_entry("tree", {"a plant": (5, 5)}))).save(analysis_directory)
    client.get("state")
    assert "a plant" in client.get("entry?word=tree").text


def test_confirmed_step_survives_sigkill(analysis_directory):
    command = [sys.executable, "-m", "lscd_gen", "serve", str(analysis_directory), "--no-browser"]
    corrected = Analysis.load(analysis_directory).merge("mouse", 2, 1)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[-1]
            assert post_corrections(
                httpx.Client(base_url=url, timeout=60, trust_env=False), corrected
            ).is_success
        finally:
            process.kill()
    assert Analysis.load(analysis_directory)["mouse"] == corrected["mouse"]


def test_downloads_contain_the_corrections(analysis_directory, start_server):
    _, client = start_server(analysis_directory)
    corrected = Analysis.load(analysis_directory).define("mouse", 1, "a household pest")
    post_corrections(client, corrected)
    home_page = client.get("").text
    for name in ["report", "tables", *EXPORTERS]:
        assert f'"download?name={name}"' in home_page
        assert client.get("download", params={"name": name}).status_code == 200
    assert client.get("download?name=report").text == corrected._render_report()
    assert b"a household pest" in client.get("download?name=tei").content
    assert (
        "dwug/data/mouse/uses.csv" in ZipFile(io.BytesIO(client.get("download?name=dwug").content)).namelist()
    )


def test_job_reports_progress_and_can_be_cancelled(corpus_directory, tmp_path, start_server):
    is_blocked, may_continue = Event(), Event()

    def embed_after_signal(usages):
        if usages[0].word == "heron" and get_topic(usages[0]):
            is_blocked.set()
            may_continue.wait(60)
        return embed_topics(usages)

    directory = tmp_path / "out"
    _, client = start_server(directory, embed_after_signal)
    assert (
        run_job(client, "corpus", path=str(corpus_directory), periods=PERIODS, language="en")["state"]
        == "done"
    )
    assert run_job(client, "words", words="crane")["state"] == "done"

    client.post("words", json={"words": "heron"})
    assert is_blocked.wait(60)
    job = client.get("state").json()["job"]
    assert (job["message"], job["completed"], job["total"] > 0) == ("Reading usages", 0, True)
    assert "Another job" in client.post("words", json={"words": "judge"}).text
    client.post("cancel")
    may_continue.set()
    assert wait_for_job(client)["state"] == "cancelled"
    assert list(Analysis.load(directory)) == ["crane"]

    is_blocked.clear()
    may_continue.clear()
    client.post("words", json={"words": "heron"})
    assert is_blocked.wait(60)
    assert post_corrections(client, Analysis.load(directory).define("crane", 1, "a bird")).is_success
    may_continue.set()
    assert wait_for_job(client)["state"] == "done"
    analysis = Analysis.load(directory)
    assert (list(analysis), analysis["crane"].senses[0].definition) == (["crane", "heron"], "a bird")
    assert "no usages of 'zebra'" in run_job(client, "words", words="zebra")["message"]
    assert "already contains 'crane'" in run_job(client, "words", words="crane")["message"]
