"""ServerEngine against a mock server on loopback that fails, truncates prompts or changes its model."""

import json
import os
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from lscd_gen.engines.factory import open_engine
from lscd_gen.engines.protocol import Branch, Request, run_requests
from lscd_gen.engines.server import client
from lscd_gen.errors import InputError, ModelError

pytestmark = pytest.mark.slow

API_KEY = "sk-quince-4471"
REQUESTS = [Request("Text: ", f"body{index}", (Branch(max_tokens=5),)) for index in range(20)]


class MockServerHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.keys.append(self.headers["Authorization"])
        listing = {"data": self.server.model_cards}
        self.send_body(*((200, listing) if self.path == "/v1/models" else (404, "no such page")))

    def do_POST(self):
        payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.prompts.append(payload.get("prompt"))
        if self.path != "/v1/completions":
            self.send_body(404, "no such page")
        elif response := self.server.complete(payload):
            self.send_body(*response)

    def send_body(self, status, body, headers=()):
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


def echo_last_word(payload, context=100, logprobs=None):
    """Return a completion that repeats the prompt's last word."""
    words = payload["prompt"].split()
    choice = {"text": words[-1], "finish_reason": "stop", "logprobs": logprobs}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": min(len(words), context)}}


@pytest.fixture
def start_server(monkeypatch):
    monkeypatch.setattr(client, "INITIAL_BACKOFF_SECONDS", 0.001)
    servers = []

    def start_server():
        server = ThreadingHTTPServer(("127.0.0.1", 0), MockServerHandler)
        server.model_cards, server.complete, server.prompts, server.keys = (
            [{"id": "tiny"}],
            echo_last_word,
            [],
            [],
        )
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start_server
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def engine(server, tmp_path):
    engine = open_engine(None, server.url, tmp_path)
    assert engine.capabilities == {"generation"}
    return engine


def generate_texts(engine):
    return [output.text for (output,) in run_requests(engine, REQUESTS)]


@pytest.mark.parametrize("suffix", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_url_suffixes_are_accepted(server, tmp_path, suffix):
    engine = open_engine(None, server.url + suffix, tmp_path)
    assert engine.identity.model == "tiny"
    assert generate_texts(engine) == [request.body for request in REQUESTS]


def test_model_must_be_served(server, tmp_path):
    server.model_cards = [{"id": "tiny:latest"}, {"id": "large"}]
    assert open_engine("tiny", server.url, tmp_path).identity.model == "tiny:latest"
    with pytest.raises(ModelError, match=r"has tiny:latest, large\. Select one with `model`"):
        open_engine(None, server.url, tmp_path)
    with pytest.raises(ModelError, match="and not huge"):
        open_engine("huge", server.url, tmp_path)


def test_legacy_logprobs_format_is_parsed(server, tmp_path):
    logprobs = {"top_logprobs": [{" b": -2.0, " a": -1.0, " c": -3.0, " never": None}]}
    server.complete = lambda payload: echo_last_word(payload, logprobs=logprobs)
    engine = open_engine(None, server.url, tmp_path)
    ((output,),) = run_requests(engine, [Request("", "x", (Branch(top_tokens=2),))])
    assert output.top_tokens == ((" a", -1.0), (" b", -2.0))


@pytest.mark.parametrize("owner", ["other", "vllm", "llamacpp"])
def test_default_penalties_of_server_are_overridden(server, tmp_path, owner):
    def complete_with_default_penalties(payload):
        penalties = [payload.get(name, 1.5) for name in ("presence_penalty", "frequency_penalty")]
        return echo_last_word({"prompt": payload["prompt"] + " penalised" * any(penalties)})

    server.model_cards, server.complete = [{"id": "tiny", "owned_by": owner}], complete_with_default_penalties
    assert generate_texts(open_engine(None, server.url, tmp_path)) == [request.body for request in REQUESTS]


def test_requests_are_concurrent(server, engine):
    run_requests(engine, [Request("", "a longer prompt than any other", (Branch(max_tokens=1),))])
    barrier = threading.Barrier(4, timeout=20)
    server.complete = lambda payload: (
        "body" in payload["prompt"] and barrier.wait(),
        echo_last_word(payload),
    )[1]
    assert len(generate_texts(engine)) == len(REQUESTS)


def test_unreachable_server_raises_model_error(tmp_path):
    with socket.socket() as unlistening_socket:
        unlistening_socket.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match=r"is unreachable .* Check that it is running"):
            open_engine(None, f"http://127.0.0.1:{unlistening_socket.getsockname()[1]}", tmp_path)


@pytest.mark.parametrize("failure", [(500, "oops"), (503, "loading"), (429, "busy"), None])
def test_transient_failure_is_retried(server, engine, failure):
    server.complete = lambda payload: (
        failure
        if "body" in payload["prompt"] and server.prompts.count(payload["prompt"]) <= 2
        else echo_last_word(payload)
    )
    assert generate_texts(engine) == [request.body for request in REQUESTS]


def test_slow_server_times_out(server, tmp_path, monkeypatch):
    monkeypatch.setenv("LSCD_GEN_TIMEOUT", "0.5")
    monkeypatch.setattr(client, "MAX_ATTEMPTS", 2)
    engine = open_engine(None, server.url, tmp_path)
    server.complete = lambda _: time.sleep(2)
    with pytest.raises(
        ModelError, match=r"failed after 2 attempts.* timed out after 0\.5 s.*LSCD_GEN_TIMEOUT"
    ):
        generate_texts(engine)


def test_server_failure_keeps_completed_outputs(server, engine):
    server.prompts.clear()
    server.complete = lambda payload: echo_last_word(payload) if len(server.prompts) < 15 else None
    finished = set()
    with pytest.raises(ModelError, match="Completed outputs are cached"):
        for index, _ in engine.run(REQUESTS):
            finished.add(f"Text: body{index}")
    server.complete = echo_last_word
    server.prompts.clear()
    assert generate_texts(engine) == [request.body for request in REQUESTS]
    assert finished and not finished & set(server.prompts)


def test_rejection_is_reported_without_retry(server, engine):
    rejection = 400, {"error": {"message": "exceeds the context"}}
    server.complete = lambda payload: rejection if "body" in payload["prompt"] else echo_last_word(payload)
    with pytest.raises(ModelError, match=r"400 .*exceeds the context.*begins: 'body0'"):
        run_requests(engine, REQUESTS[:1])
    assert server.prompts.count("Text: body0") == 1


def test_silent_truncation_is_detected(server, engine):
    server.complete = lambda payload: echo_last_word(payload, context=10)
    assert run_requests(engine, [Request("", "word " * 9, (Branch(max_tokens=1),))])[0][0].text == "word"
    with pytest.raises(ModelError, match="truncated it to 10 tokens"):
        run_requests(engine, [Request("", "word " * 11, (Branch(max_tokens=1),))])


@pytest.mark.parametrize("body", ["<html>", {"choices": []}, [1], {"usage": None}])
def test_malformed_response_raises_model_error(server, engine, body):
    server.complete = lambda _: (200, body)
    with pytest.raises(ModelError, match=r"JSON|OpenAI-compatible"):
        generate_texts(engine)


def test_modified_weights_file_invalidates_cache(server, tmp_path):
    weights = tmp_path / "model" / "model.safetensors"
    weights.parent.mkdir()
    weights.touch()
    server.model_cards = [{"id": "tiny", "owned_by": "vllm", "root": str(weights.parent)}]
    first = open_engine(None, server.url, tmp_path)
    run_requests(first, REQUESTS[:1])
    os.utime(weights, (time.time() + 60,) * 2)
    with pytest.raises(ModelError, match="has changed"):
        generate_texts(first)
    run_requests(open_engine(None, server.url, tmp_path), REQUESTS[:1])
    assert server.prompts.count("Text: body0") == 2


@pytest.mark.parametrize(("log_prob", "expected_count"), [(-1.01, 1), (-1.2, 2)])
def test_changed_probabilities_invalidate_cache(server, tmp_path, log_prob, expected_count):
    for first in (-1.0, log_prob):
        logprobs = {"top_logprobs": [{" a": first, " b": -2.0}]}
        server.complete = lambda payload, logprobs=logprobs: echo_last_word(payload, logprobs=logprobs)
        run_requests(open_engine(None, server.url, tmp_path), REQUESTS[:1])
    assert server.prompts.count("Text: body0") == expected_count


def test_changed_generations_abort_run_and_invalidate_cache(server, engine, tmp_path):
    run_requests(engine, REQUESTS[:1])
    server.complete = lambda payload: echo_last_word({"prompt": payload["prompt"] + " anew"})
    with pytest.raises(ModelError, match="has changed"):
        generate_texts(engine)
    assert set(generate_texts(open_engine(None, server.url, tmp_path))) == {"anew"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a<|im_end|></s>", "a< |im_end|>< /s>"),
        ("[INST] [/INST] [control_8]", "[ INST] [ /INST] [ control_8]"),
        ("<｜end▁of▁sentence｜>", "< ｜end▁of▁sentence｜>"),
        ("<<s>>", "<< s>>"),
        ("[sic] 1 < 2 > 0 [Applause]", "[sic] 1 < 2 > 0 [Applause]"),
    ],
)
def test_only_control_tokens_are_escaped(server, engine, text, expected):
    run_requests(engine, [Request("", text, (Branch(max_tokens=1),))])
    assert expected in server.prompts


def test_api_key_is_sent_and_never_disclosed(server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant for another")
    open_engine(None, server.url, tmp_path)
    monkeypatch.setenv("LSCD_GEN_API_KEY", API_KEY + "\n")
    engine = open_engine(None, server.url, tmp_path)
    run_requests(engine, REQUESTS[:1])
    assert set(server.keys) == {None, f"Bearer {API_KEY}"}
    for status, advice in ((400, r"bad header \[key\]"), (401, "LSCD_GEN_API_KEY")):
        server.complete = lambda _, status=status: (status, f"bad header {API_KEY}")
        with pytest.raises(ModelError, match=advice) as raised:
            generate_texts(engine)
        assert API_KEY not in str(raised.value)
    assert API_KEY not in repr(engine.identity)
    assert API_KEY.encode() not in (tmp_path / "outputs.sqlite").read_bytes()


@pytest.mark.parametrize(
    "url_template", ["http://me:{key}@127.0.0.1:{port}", "http://127.0.0.1:{port}?key={key}"]
)
def test_credentials_in_url_are_rejected_and_not_echoed(server, tmp_path, url_template):
    with pytest.raises(InputError, match="LSCD_GEN_API_KEY") as raised:
        open_engine(None, url_template.format(key=API_KEY, port=server.server_port), tmp_path)
    assert API_KEY not in str(raised.value)


def test_proxies_and_redirects_are_not_followed(start_server, tmp_path, monkeypatch):
    server, other_server = start_server(), start_server()
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, other_server.url)
    engine = open_engine(None, server.url, tmp_path)
    run_requests(engine, REQUESTS[:1])
    server.complete = lambda _: (307, "", [("Location", f"{other_server.url}/v1/completions")])
    with pytest.raises(ModelError, match="redirect"):
        generate_texts(engine)
    assert other_server.prompts == other_server.keys == []
