"""What a larger picture, more cameras and a larger model cost."""

import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from benchmarks.footage import FULL_HD, RATE_HZ, SHORT, Scene, Span
from benchmarks.processes import Broker, rtsp_camera
from benchmarks.tables import ms, print_table
from benchmarks.watchers import Cost, Daemon, costs, decoder
from penumbra.recognition import model
from penumbra.recognition.descriptor import LENGTH

_SPAN = Span(SHORT.warm_up_s, 20)
_CAMERAS = 4
_MORE_PROTOTYPES = 10
_WINDOWS = 50


def report(scene: Scene, broker: Broker, folder: Path) -> None:
    length_s = _SPAN.video_s
    with ExitStack() as stack:
        small = stack.enter_context(rtsp_camera(scene.encode(folder, length_s)))
        large = stack.enter_context(rtsp_camera(scene.encode(folder, length_s, FULL_HD)))
        with Daemon(small, broker, folder) as one, Daemon(large, broker, folder) as full_hd:
            watchers = {
                "one": one,
                "1080p": full_hd,
                "decoder": stack.enter_context(decoder(large)),
            }
            alone = costs(watchers, _SPAN)
    with ExitStack() as stack:
        small = stack.enter_context(rtsp_camera(scene.encode(folder, length_s)))
        nodes = {
            str(i): stack.enter_context(Daemon(small, broker, folder)) for i in range(_CAMERAS)
        }
        four = list(costs(nodes, _SPAN).values())

    def row(name: str, *each: Cost) -> list[str]:
        frame_s = sum(cost.frame_s for cost in each)
        memory_mb = each[0].peak_mb + sum(cost.own_mb for cost in each[1:])
        return [name, ms(frame_s), f"{frame_s / alone['one'].frame_s:.1f}", f"{memory_mb:.0f}"]

    print_table(
        "Growth",
        [scene.name.capitalize(), "CPU in 100 ms, ms", "Times the first", "Memory, MB"],
        [
            row("One camera at 640x480", alone["one"]),
            row("One at 1920x1080", alone["1080p"]),
            row("Decoding alone at 1920x1080", alone["decoder"]),
            row(f"{_CAMERAS} at 640x480, a process each", *four),
        ],
    )
    print_table("", ["Prototypes", "Model's CPU for one window, ms"], _model_rows())


def _with_prototypes_repeated(times: int) -> tuple[int, bytes]:
    """Their number, and the model. Its votes have a row for each, and so have the prototypes."""
    shipped = onnx.load(model.SHIPPED)
    made_by = {node.output[0]: node for node in shipped.graph.node}
    stored = {each.name: each for each in shipped.graph.initializer}
    tables = [
        stored[made_by[node.input[0]].input[0]]
        for node in shipped.graph.node
        if node.op_type in ("Gather", "ReduceSumSquare")
        and made_by[node.input[0]].op_type == "Cast"
    ]
    for table in tables:
        repeated = np.tile(numpy_helper.to_array(table), (times, 1))
        table.CopyFrom(numpy_helper.from_array(repeated, table.name))
    return tables[0].dims[0], shipped.SerializeToString()


def _model_rows() -> list[list[object]]:
    counts, models = zip(*map(_with_prototypes_repeated, (1, _MORE_PROTOTYPES)), strict=True)
    sessions = [model._session(contents) for contents in models]
    spent_s = np.zeros(len(sessions))
    for window in np.random.default_rng(0).random((_WINDOWS, 1, LENGTH), np.float32):
        for index, session in enumerate(sessions):
            time.sleep(1 / RATE_HZ)
            began_s = time.thread_time()
            session.run(model.OUTPUTS, {model.INPUT: window})
            spent_s[index] += time.thread_time() - began_s
    return [[count, ms(each_s / _WINDOWS)] for count, each_s in zip(counts, spent_s, strict=True)]
