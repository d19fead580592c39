"""Prometheus metrics. No label holds a prompt, a name or anything else that a client chose."""

import time
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from core_runtime.serving.hand_back import waiting_files
from core_runtime.serving.service import Service

_BUCKETS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)


class ServerMetrics:
    def __init__(self, service: Service) -> None:
        self._service, self.registry = service, CollectorRegistry()
        self.requests = Counter("core_requests", "Requests answered.", ("route", "status"), registry=self.registry)
        self.seconds = Histogram(
            "core_request_seconds", "Time to answer.", ("route",), buckets=_BUCKETS, registry=self.registry
        )
        ProcessCollector(registry=self.registry)
        self.registry.register(self)

    def collect(self) -> Iterator[Metric]:
        service, now = self._service, self._service.follower.held()
        turns = CounterMetricFamily("core_turns", "Turns, by how they were met.", labels=("way",))
        for way, count in service.ways.items():
            turns.add_metric((way,), count)
        yield turns
        yield GaugeMetricFamily("core_release_number", "The ledger entry that is being served.", now.number)
        yield GaugeMetricFamily("core_degraded", "1 while /health has a fault.", bool(service.fault(now)))
        if link := service.link:
            about = "When the store's head was last read and verified."
            yield GaugeMetricFamily("core_store_contact_timestamp_seconds", about, link.last_contact)
            about = "Files of traffic that could not be handed back yet."
            yield GaugeMetricFamily("core_outbox_files", about, len(waiting_files(service.workspace)))


class RequestMeter:
    """ASGI middleware. A request that reaches no route, as one that the guard refuses, is counted under `other`."""

    def __init__(self, app: ASGIApp, metrics: ServerMetrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self._app(scope, receive, send_noting_status)
        finally:
            route = getattr(scope.get("route"), "path", "other")
            self._metrics.requests.labels(route, status).inc()
            self._metrics.seconds.labels(route).observe(time.perf_counter() - started)
