"""Plays every clip through a model that has never seen its room."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from tqdm import tqdm

from penumbra.common.errors import InputError
from penumbra.recognition.model import Model
from penumbra.recognition.observation import FALL
from penumbra.settings import RemoteSettings
from penumbra_calibration.data.clip import Clip, action_labels
from penumbra_calibration.evaluation.playback import Playback, play, sweep
from penumbra_calibration.evaluation.ringing import Ringing
from penumbra_calibration.evaluation.scoring import Alarm
from penumbra_calibration.evaluation.teaching import Teaching
from penumbra_calibration.evaluation.worse_cameras import WorseCameras

THRESHOLDS = tuple(step / 20 for step in range(1, 20))

_ONE_ROOM_SHARE = 0.8
_CLIP_FOLDS = 3

#: Gives a model that was trained without these clips.
ModelWithout = Callable[[Sequence[Clip]], Model]


@dataclass
class Study:
    method: str
    labels: list[str]
    settings: RemoteSettings
    playbacks: list[Playback] = field(default_factory=list)
    sweeps: dict[str, dict[float, list[Alarm]]] = field(default_factory=dict)  #: by clip name
    worse_cameras: WorseCameras | None = None
    #: For labels that nearly only one room has: that room's clips, left out a part at a time.
    clips_left_out: dict[str, list[Playback]] = field(default_factory=dict)
    unlabelled: list[Playback] = field(default_factory=list)
    teaching: Teaching | None = None
    models: dict[str, Model] = field(default_factory=dict)  #: by the room that each was tested in
    ringing: Ringing | None = None

    def add(self, clips: Sequence[Clip], model: Model) -> None:
        for clip in tqdm(clips, "Playing", unit="clip", leave=False):
            self.playbacks.append(play(clip, model, self.settings))
            self.sweeps[clip.name] = sweep(clip.maps, model, THRESHOLDS)
        for room, members in by_room(clips).items():
            self.models[room] = model
            if self.teaching:
                self.teaching.add_room(members, model)
            if self.worse_cameras:
                self.worse_cameras.add_room([clip.name for clip in members], model)


def by_room(clips: Sequence[Clip]) -> dict[str, list[Clip]]:
    rooms = defaultdict(list)
    for clip in clips:
        rooms[clip.room].append(clip)
    return dict(sorted(rooms.items()))


def require_rooms(names_and_rooms: Mapping[str, str]) -> None:
    for name, room in names_and_rooms.items():
        if not room:
            raise InputError(
                f"The manifest gives no room for {name}",
                "Add a 'room' column: each room is tested by a model that never saw it",
            )
    if len(set(names_and_rooms.values())) < 2:
        raise InputError(
            "All videos are of one room, so none can be left out",
            "Add video of another room, or test a trained model with --model",
        )


def leave_rooms_out(
    clips: Sequence[Clip],
    model_without: ModelWithout,
    settings: RemoteSettings,
    worse: WorseCameras | None = None,
    teaching: Teaching | None = None,
) -> Study:
    study = Study(
        "each room left out in turn",
        action_labels(clips),
        settings,
        worse_cameras=worse,
        teaching=teaching,
    )
    rooms = by_room(clips)
    for members in tqdm(rooms.values(), "Rooms", unit="room", leave=False):
        study.add(members, model_without(members))

    for room, labels in _labels_of_one_room(clips, study.labels).items():
        parts = filter(None, (rooms[room][fold::_CLIP_FOLDS] for fold in range(_CLIP_FOLDS)))
        playbacks = []
        for part in parts:
            model = model_without(part)
            playbacks += [play(clip, model, settings) for clip in part]
        study.clips_left_out.update(dict.fromkeys(labels, playbacks))
    return study


def _labels_of_one_room(clips: Sequence[Clip], labels: Sequence[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for label in labels:
        counts = Counter(clip.room for clip in clips for _ in clip.labelled(label))
        room, count = counts.most_common(1)[0]
        if label != FALL and count >= _ONE_ROOM_SHARE * counts.total():
            found[room].append(label)
    return found
