"""The HTTP endpoints. Each runs in a worker thread, so that a slow one does not block the others."""

from collections.abc import Callable
from itertools import islice

from pydantic import TypeAdapter, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route

from lscd_gen.corrections.granularity import propose_merge, propose_split
from lscd_gen.corrections.teaching import suggest_assignments
from lscd_gen.errors import LscdError, StorageError
from lscd_gen.schemas.base import Record
from lscd_gen.schemas.correction import Corrections, NonBlankText
from lscd_gen.schemas.findings import Entry, Findings
from lscd_gen.storage.loading import describe_validation_error
from lscd_gen.webapp.access import AccessMiddleware
from lscd_gen.webapp.corpus_selection import CorpusSettings
from lscd_gen.webapp.downloads import build_download
from lscd_gen.webapp.error_messages import format_error
from lscd_gen.webapp.judgments import AnnotatorName, JudgmentFiles, PairJudgment
from lscd_gen.webapp.pages import render_entry_page, render_home_page, render_judgment_page
from lscd_gen.webapp.workbench import Workbench

type Endpoint = Callable[[Workbench, Request, bytes], Response]
"""Receives the workbench, the request and its body."""

MAX_BODY_BYTES = 16 * 2**20
_MAX_PROPOSED_MOVES = 200


class _WordsRequest(Record):
    words: NonBlankText


def create_application(workbench: Workbench, token: str, port: int) -> Starlette:
    """Return the ASGI application that serves ``workbench`` under ``/token/`` on ``port``."""
    endpoints: list[tuple[str, str, Endpoint]] = [
        ("GET", "/", _get_home_page),
        ("GET", "/entry", _get_entry_page),
        ("GET", "/judge", _get_judgment_page),
        ("GET", "/state", _get_state),
        ("GET", "/download", _get_download),
        ("GET", "/coarser", _get_merge_proposal),
        ("GET", "/finer", _get_split_proposal),
        ("GET", "/suggestions", _get_suggestions),
        ("GET", "/pair", _get_pair),
        ("POST", "/corrections", _post_corrections),
        ("POST", "/judgments", _post_judgment),
        ("POST", "/corpus", _post_corpus),
        ("POST", "/words", _post_words),
        ("POST", "/cancel", _post_cancellation),
    ]
    routes = [_create_route(workbench, *endpoint) for endpoint in endpoints]
    return Starlette(
        routes=[Mount(f"/{token}", routes=routes)], middleware=[Middleware(AccessMiddleware, token, port)]
    )


def _create_route(workbench: Workbench, method: str, path: str, endpoint: Endpoint) -> Route:
    async def handle_request(request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise HTTPException(413, f"The request body exceeds {MAX_BODY_BYTES:,} bytes.")
        try:
            return await run_in_threadpool(endpoint, workbench, request, bytes(body))
        except ValidationError as error:
            return PlainTextResponse(f"The request is invalid {describe_validation_error(error)}.", 400)
        except LscdError as error:
            return PlainTextResponse(format_error(error), 507 if isinstance(error, StorageError) else 400)

    return Route(path, handle_request, methods=[method])


def _find_entry(workbench: Workbench, request: Request) -> tuple[Findings, Entry]:
    analysis, word = workbench.get_analysis(), request.query_params.get("word", "")
    if word not in analysis:
        raise HTTPException(404, f"The analysis has no word {word!r}.")
    return analysis.findings, analysis[word]


def _get_home_page(workbench: Workbench, request: Request, body: bytes) -> Response:
    return HTMLResponse(render_home_page(workbench))


def _get_entry_page(workbench: Workbench, request: Request, body: bytes) -> Response:
    # The version is read first: a page that is newer than its version only causes one more refresh.
    version = workbench.version
    return HTMLResponse(render_entry_page(*_find_entry(workbench, request), version))


def _get_judgment_page(workbench: Workbench, request: Request, body: bytes) -> Response:
    return HTMLResponse(render_judgment_page(*_find_entry(workbench, request), workbench.version))


def _get_state(workbench: Workbench, request: Request, body: bytes) -> Response:
    workbench.reload_changed_files()
    job_status = workbench.job.get_status().model_dump() if workbench.job else None
    return JSONResponse({"job": job_status, "version": workbench.version})


def _get_download(workbench: Workbench, request: Request, body: bytes) -> Response:
    file_name, content = build_download(workbench, request.query_params.get("name", ""))
    headers = {"Content-Disposition": f'attachment; filename="{file_name}"'}
    return Response(content, headers=headers, media_type="application/octet-stream")


def _get_merge_proposal(workbench: Workbench, request: Request, body: bytes) -> Response:
    sense_id, target_id = propose_merge(_find_entry(workbench, request)[1])
    return JSONResponse({"sense": sense_id, "into": target_id})


def _get_split_proposal(workbench: Workbench, request: Request, body: bytes) -> Response:
    return JSONResponse({"usages": propose_split(_find_entry(workbench, request)[1])})


def _get_suggestions(workbench: Workbench, request: Request, body: bytes) -> Response:
    suggestions = suggest_assignments(_find_entry(workbench, request)[1])
    moves = list(islice(suggestions.moves.items(), _MAX_PROPOSED_MOVES))
    return JSONResponse({"moves": moves, "questions": suggestions.questions})


def _get_pair(workbench: Workbench, request: Request, body: bytes) -> Response:
    annotator = TypeAdapter(AnnotatorName).validate_python(request.query_params.get("annotator"))
    pair = JudgmentFiles(workbench.directory, *_find_entry(workbench, request)).select_pair(annotator)
    usages = [
        {"id": usage.id, "segments": [usage.context[: usage.start], usage.form, usage.context[usage.end :]]}
        for usage in pair.usages
    ]
    return JSONResponse({"usages": usages, "judgedCount": pair.judged_count})


def _post_corrections(workbench: Workbench, request: Request, body: bytes) -> Response:
    workbench.append_corrections(Corrections.model_validate_json(body))
    return JSONResponse({"version": workbench.version})


def _post_judgment(workbench: Workbench, request: Request, body: bytes) -> Response:
    files = JudgmentFiles(workbench.directory, *_find_entry(workbench, request))
    files.save_judgment(PairJudgment.model_validate_json(body))
    return JSONResponse({})


def _post_corpus(workbench: Workbench, request: Request, body: bytes) -> Response:
    workbench.start_corpus_preview(CorpusSettings.model_validate_json(body))
    return JSONResponse({}, 202)


def _post_words(workbench: Workbench, request: Request, body: bytes) -> Response:
    workbench.start_adding_words(_WordsRequest.model_validate_json(body).words)
    return JSONResponse({}, 202)


def _post_cancellation(workbench: Workbench, request: Request, body: bytes) -> Response:
    if workbench.job:
        workbench.job.request_cancellation()
    return JSONResponse({}, 202)
