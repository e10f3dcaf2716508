"""Runs the checks in order, skipping those that an earlier failure makes pointless."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress

from penumbra.capture.address import CsiPort, UsbDevice, parse_source
from penumbra.capture.frame_rate import may_be_idling
from penumbra.capture.sources import check_source
from penumbra.common.errors import InputError
from penumbra.daemon import state_folder
from penumbra.doctor import camera, machine
from penumbra.doctor.broker import BrokerProbe, judge_topics, visit_broker
from penumbra.doctor.finding import CHECKS, Finding
from penumbra.link.connection import BrokerError
from penumbra.pipeline.readiness import model_faults, settings_faults
from penumbra.recognition.model import Model
from penumbra.settings import Settings
from penumbra.system.board_readings import BoardMeter
from penumbra.system.locks import is_locked
from penumbra.vision.bodies.encoder import Encoder

_NEED_THE_CAMERA = {"camera", "frame-rate", "light", "cpu"}


class Checks:
    def __init__(self, settings: Settings, wanted: Collection[str] = CHECKS) -> None:
        self._settings = settings
        self._wanted = set(wanted)
        if self._wanted == set(CHECKS):
            self._wanted -= self._not_fitted()
        self._model: Model | None = None
        self._visit: BrokerProbe | None = None
        self._sample: camera.Sample | None = None

    def __iter__(self) -> Iterator[Finding]:
        pending = [check for check in CHECKS if check in self._wanted]
        for finding in self._findings():
            if finding.check in pending:
                *skipped, _ = pending[: pending.index(finding.check) + 1]
                del pending[: len(skipped) + 1]
                yield from map(_skipped, skipped)
                yield finding
        yield from map(_skipped, pending)

    def _findings(self) -> Iterator[Finding]:
        yield self._check_settings()
        yield self._check_model()
        if "encoder" in self._wanted:
            yield self._check_encoder()
        yield machine.check_kernel()
        if self._wanted & {"broker", "topics", *_NEED_THE_CAMERA}:
            yield from self._check_broker()
        if self._wanted & _NEED_THE_CAMERA:
            yield from self._check_camera()
        if self._model and "cpu" in self._wanted:
            yield camera.check_cpu(self._settings, self._model, self._sample)
        folder = self._settings.state_folder
        yield from machine.judge_signs(BoardMeter(folder).read(), folder)
        yield from self._check_resident()

    def _not_fitted(self) -> set[str]:
        fitted = {"speaker": self._settings.voice, "buttons": self._settings.has_buttons_or_light}
        return {check for check in fitted if not fitted[check]}

    def _check_resident(self) -> Iterator[Finding]:
        for check in ("speaker", "buttons"):
            if check in self._not_fitted():
                yield Finding(check, "skip", "The settings name none")
            elif check in self._wanted:
                from penumbra.doctor.resident import check_buttons, check_speaker

                yield (check_speaker if check == "speaker" else check_buttons)(self._settings)

    def _check_settings(self) -> Finding:
        try:
            source = check_source(self._settings)
            broker = self._settings.resolve_broker()
        except InputError as error:
            return _failed("settings", error)
        for fault in settings_faults(self._settings):
            return Finding("settings", "warn", fault.reason, fault.remedy)
        return Finding(
            "settings", "ok", f"{self._settings.node} watches {source} and tells {broker}"
        )

    def _check_model(self) -> Finding:
        try:
            self._model = Model(self._settings.model)
        except InputError as error:
            return _failed("model", error)
        for fault in model_faults(self._model):
            return Finding("model", "FAIL", fault.reason, fault.remedy)
        return Finding("model", "ok", f"Knows {', '.join(self._model.labels)}")

    def _check_encoder(self) -> Finding:
        if not self._settings.encoder:
            return Finding(
                "encoder", "warn", "Switched off, so a sofa cannot be told from the floor"
            )
        try:
            Encoder()
        except InputError as error:
            return Finding("encoder", "warn", error.cause, error.remedy)
        return Finding("encoder", "ok", "Installed and whole")

    def _check_broker(self) -> Iterator[Finding]:
        node = self._settings.node
        try:
            broker = self._settings.resolve_broker()
            self._visit = visit_broker(broker, node, try_topics="topics" in self._wanted)
        except InputError as error:
            yield _failed("broker", error)
        except BrokerError as error:
            yield Finding("broker", "FAIL", f"No link to {broker}: {error}")
        else:
            yield Finding(
                "broker", "ok", f"{broker} speaks MQTT {5 if self._visit.mqtt5 else '3.1.1'}"
            )
            yield judge_topics(self._visit, node)

    def _check_camera(self) -> Iterator[Finding]:
        try:
            exclusive = isinstance(parse_source(self._settings), UsbDevice | CsiPort)
            if exclusive and is_locked(self._settings.state_folder / state_folder.LOCK):
                yield from self._ask_the_running_node()
                return
            result = camera.sample_camera(self._settings)
        except InputError as error:
            result = _failed("camera", error)
        if isinstance(result, Finding):
            yield result
        else:
            self._sample = result
            yield from camera.judge_sample(result)

    def _ask_the_running_node(self) -> Iterator[Finding]:
        """A USB or CSI camera serves one program at a time."""
        retained = self._visit.retained if self._visit else {}
        remedy = "To try it here, stop the service, run doctor, and start the service again"
        rate_hz, is_slow = None, False
        with suppress(LookupError, TypeError, ValueError):
            if retained["availability"] == b"online":
                health = json.loads(retained["health"])
                rate_hz, is_slow = float(health["fps"]), health.get("blind_cause") == "slow"
        if rate_hz is None:
            yield Finding("camera", "warn", "The running node has it, and sent no report", remedy)
        elif rate_hz == 0:
            yield Finding("camera", "FAIL", "The running node gets no picture", remedy)
        else:
            yield Finding("camera", "ok", "The running node gets pictures")
            yield camera.judge_rate(rate_hz, idles=not is_slow and may_be_idling(1 / rate_hz))
            yield Finding("light", "skip", "The running node says blind if it is too dark")


def _failed(check: str, error: InputError) -> Finding:
    return Finding(check, "FAIL", error.cause, error.remedy)


def _skipped(check: str) -> Finding:
    return Finding(check, "skip", "Depends on a check above")
