"""Every way of showing a clip, as timed pictures at the clip's own size."""

from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np

from penumbra.anonymizer.person_finder import PersonFinder
from penumbra.anonymizer.stages import deidentify, find_cover, salience_only
from penumbra.capture.frame import Frame, Pixels
from penumbra.deidentify.methods import RECIPES, SALIENCE
from penumbra.deidentify.voxels import colour_of, resized
from penumbra.thumbnails.strip import moments_of, panels_of
from penumbra.thumbnails.thumbnailer import Thumbnailer, ThumbnailStyle
from penumbra.vision.motion.salience import LiveSalience
from penumbra.vision.motion.salience_map import SalienceMap
from penumbra_calibration.audit.resting import shared_encoder

Showing = list[tuple[float, Pixels]]

RAW = "raw video"
BASELINES = (RAW, "Gaussian blur", "pixelation")  #: for comparison; the product has none of them
MAIN_RECIPES = ("blur", "lic", "lic-blur", "silhouette")
_THUMBNAIL_STYLES: tuple[ThumbnailStyle, ...] = ("salience", "person")
_BLOCKS_HIGH = 32  # of the pixelation; the Gaussian's sigma is half a block


def showings(
    frames: Sequence[Frame], rate_hz: float, recipes: Iterable[str] = MAIN_RECIPES
) -> dict[str, Showing]:
    shown: dict[str, Showing] = {}
    for frame in frames:
        for name, picture in baselines(colour_of(frame)).items():
            shown.setdefault(name, []).append((frame.t, picture))
    for name, t, panel in thumbnail_panels(frames, span_s=0.8):
        shown.setdefault(name, []).append((t, panel))
    shown[f"method {SALIENCE}"] = [(each.t, each.picture) for each in salience_only(frames)]
    planes = list(find_cover(frames, PersonFinder(shared_encoder())))
    for name in recipes:
        results = deidentify(planes, RECIPES[name], rate_hz)
        shown[f"method {name}"] = [(each.t, each.picture) for each in results]
    return shown


def baselines(picture: Pixels) -> dict[str, Pixels]:
    rows, columns = picture.shape[:2]
    blocks = resized(picture, (round(_BLOCKS_HIGH * columns / rows), _BLOCKS_HIGH))
    blurred = cv2.GaussianBlur(picture, (0, 0), rows / _BLOCKS_HIGH / 2)
    pixelated = cv2.resize(blocks, (columns, rows), interpolation=cv2.INTER_NEAREST)
    pictures = (np.asarray(each, np.uint8) for each in (picture, blurred, pixelated))
    return dict(zip(BASELINES, pictures, strict=True))


def thumbnail_panels(frames: Iterable[Frame], span_s: float) -> Iterator[tuple[str, float, Pixels]]:
    """(style, time, panel) from the PNGs that a node would send, one after another without gap."""
    salience = LiveSalience()
    thumbnailers = {style: Thumbnailer(style) for style in _THUMBNAIL_STYLES}
    maps: list[SalienceMap] = []
    for frame in frames:
        if (salience_map := salience.push(frame)) is None:
            continue
        maps.append(salience_map)
        for thumbnailer in thumbnailers.values():
            thumbnailer.push(salience_map, frame)
            thumbnailer.catch_up()
        if maps[-1].t - maps[0].t < span_s:
            continue
        for style, thumbnailer in thumbnailers.items():
            png = thumbnailer.png("audit", (maps[0].t, maps[-1].t)) or b""
            sheet = np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR))
            for t, panel in zip(moments_of(maps), panels_of(sheet), strict=True):
                yield f"thumbnail {style}", t, resized(panel, frame.luma.shape[::-1])
        maps = maps[-1:]
    for thumbnailer in thumbnailers.values():
        thumbnailer.close()
