"""Sends one request to a group of nodes, and gathers what each replies."""

import asyncio
from collections.abc import Iterable
from typing import Any

from penumbra.contract.events import new_id
from penumbra.contract.messages import Result
from penumbra.hub.broker_link import BrokerLink
from penumbra.hub.payloads import Report

_PATIENCE_S = 5


class GroupRequests:
    def __init__(self, link: BrokerLink) -> None:
        self._link = link
        self._waiting: dict[tuple[str, object], asyncio.Future[Result]] = {}
        link.on_result = self._on_result

    async def ask(
        self, nodes: Iterable[str], leaf: str, fields: dict[str, Any]
    ) -> dict[str, Result | None]:
        """Return each node's result, or None if it gave none."""
        request_id, loop = new_id("hub"), asyncio.get_running_loop()
        results = {node: loop.create_future() for node in nodes}
        try:
            for node, result in results.items():
                self._waiting[node, request_id] = result
                self._link.publish(node, leaf, fields | {"request_id": request_id})
            if results:
                await asyncio.wait(results.values(), timeout=_PATIENCE_S)
        finally:
            for node in results:
                self._waiting.pop((node, request_id), None)
        return {node: each.result() if each.done() else None for node, each in results.items()}

    def _on_result(self, report: Report) -> None:
        result = report.payload
        if isinstance(result, Result) and (
            waiting := self._waiting.pop((report.node, result.request_id), None)
        ):
            waiting.set_result(result)
