"""Distributes a local engine over the workers of a Ray cluster, with Ray Data."""

import contextlib
import logging
import math
import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from lscd_gen.config import load_settings
from lscd_gen.engines.protocol import Capability, Engine, EngineIdentity, IndexedOutputs, Request
from lscd_gen.engines.ray_session import LOCAL, import_ray, initialise_ray, resolve_node_address
from lscd_gen.errors import LscdError, ModelError, get_first_line

logger = logging.getLogger(__name__)

_MAX_RESTARTS = 3
# Requests per task. Fewer underfill an engine's batches; more lose too much work when a worker dies.
_MIN_TASK_SIZE, _MAX_TASK_SIZE = 16, 512
_MAX_WORKER_CORES = 8


class RayEngine:
    """Runs one copy of an engine on each Ray worker. Ray starts on first use.

    Args:
        create_engine: Builds the engine. It is pickled and sent to each worker.
        cluster_address: ``LOCAL``, or the head node's ``HOST:PORT``.
    """

    def __init__(self, create_engine: Callable[[], Engine], cluster_address: str) -> None:
        self._create_engine, self._cluster_address = create_engine, cluster_address
        self._node_address = resolve_node_address(cluster_address)

    @property
    def identity(self) -> EngineIdentity:
        return self._description[0]

    @property
    def capabilities(self) -> frozenset[Capability]:
        return self._description[1]

    def run(self, requests: Sequence[Request]) -> Iterator[IndexedOutputs]:
        """Yield the index and outputs of each of ``requests`` as its task finishes."""
        if not requests:
            return
        with self._connect_to_cluster() as ray:
            worker_count, resources = _plan_workers(ray)
            task_size = min(
                max(math.ceil(len(requests) / (4 * worker_count)), _MIN_TASK_SIZE), _MAX_TASK_SIZE
            )
            logger.info("Running %d requests on up to %d Ray workers", len(requests), worker_count)
            # Pickled, since Ray would otherwise store records as Arrow columns.
            tasks = [
                {"start": start, "requests": pickle.dumps(requests[start : start + task_size])}
                for start in range(0, len(requests), task_size)
            ]
            dataset = ray.data.from_items(tasks, override_num_blocks=len(tasks))
            dataset.context.enable_progress_bars = False
            # Ray deprecates the restart limits, but without them a worker that always dies restarts forever.
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                results = dataset.map(
                    _Worker,
                    fn_constructor_args=(self._create_engine, self.identity),
                    compute=ray.data.ActorPoolStrategy(size=min(worker_count, len(tasks))),
                    max_restarts=_MAX_RESTARTS,
                    max_task_retries=_MAX_RESTARTS,
                    **resources,
                )
            for block in results.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
                for indexed_outputs, failure in map(pickle.loads, block["result"].to_pylist()):
                    yield from indexed_outputs
                    if failure:
                        raise failure

    @cached_property
    def _description(self) -> tuple[EngineIdentity, frozenset[Capability]]:
        if self._cluster_address == LOCAL:
            return _describe_engine(self._create_engine)
        # Workers may have a GPU or a different CPU, and therefore a different precision.
        with self._connect_to_cluster() as ray:
            task = ray.remote(max_calls=1, **_plan_workers(ray)[1])(_describe_engine).remote(
                self._create_engine
            )
            identity, capabilities = ray.get(task)
            return identity, capabilities

    @contextlib.contextmanager
    def _connect_to_cluster(self) -> Iterator[Any]:
        ray = import_ray()
        try:
            initialise_ray(self._cluster_address, self._node_address)
            yield ray
        except (ray.exceptions.RayError, ConnectionError, RuntimeError) as error:
            cause = get_first_line(getattr(error, "cause", error))
            raise ModelError(
                f"Ray failed: {cause}",
                "Each worker needs lscd-gen installed, and memory for the model.",
                "Completed outputs are cached: run again to resume.",
            ) from error


class _Worker:
    def __init__(self, create_engine: Callable[[], Engine], identity: EngineIdentity) -> None:
        self._engine, self._expected_identity = create_engine(), identity

    def __call__(self, task: dict[str, Any]) -> dict[str, bytes]:
        """Run one task. An ``LscdError`` is returned, which keeps earlier outputs and a short message."""
        indexed_outputs, failure = [], None
        try:
            if self._engine.identity != self._expected_identity:
                raise ModelError(
                    f"Ray workers use different engines: {self._expected_identity.engine} and "
                    f"{self._engine.identity.engine}.",
                    "Set LSCD_GEN_PRECISION to a precision that all workers support, such as float32.",
                )
            for index, outputs in self._engine.run(pickle.loads(task["requests"])):
                indexed_outputs.append((int(task["start"]) + index, outputs))
        except LscdError as error:
            failure = error
        return {"result": pickle.dumps((indexed_outputs, failure))}


def _describe_engine(create_engine: Callable[[], Engine]) -> tuple[EngineIdentity, frozenset[Capability]]:
    engine = create_engine()
    return engine.identity, engine.capabilities


def _plan_workers(ray: Any) -> tuple[int, dict[str, Any]]:
    """Return the worker count and each worker's Ray options: one GPU if any exist, else CPU cores."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    precision = load_settings().precision
    options = {"runtime_env": {"env_vars": {"LSCD_GEN_PRECISION": precision}}} if precision else {}
    if gpu_count := sum(int(node.get("GPU", 0)) for node in nodes):
        return gpu_count, {"num_gpus": 1, **options}
    core_counts = [int(node["CPU"]) for node in nodes if node.get("CPU", 0) >= 1]
    if not core_counts:
        raise ModelError("The Ray cluster has no CPU or GPU resources.", "Start a worker node first.")
    cores_per_worker = min(max(min(core_counts) // 2, 1), _MAX_WORKER_CORES)
    return sum(count // cores_per_worker for count in core_counts), {"num_cpus": cores_per_worker, **options}
