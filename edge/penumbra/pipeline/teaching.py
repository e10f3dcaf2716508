"""Joins the learner to the pipeline's commands and to what `care` decides."""

from penumbra.care import Decision
from penumbra.contract.errors import ErrorCode, RequestError
from penumbra.learning.learner import Learner, TeachingRefusedError
from penumbra.pipeline.inputs import (
    DiscardOrdinary,
    Forget,
    LessonCommand,
    TeachFalseAlarm,
    TeachOrdinary,
)
from penumbra.pipeline.result import Teaching


def obey(command: LessonCommand, learner: Learner) -> None:
    try:
        match command:
            case TeachFalseAlarm(trial=True):
                if refusal := learner.would_refuse(command.incident):
                    raise TeachingRefusedError(refusal)
            case TeachFalseAlarm():
                learner.teach_false_alarm(command.incident, command.time)
            case TeachOrdinary():
                learner.teach_ordinary(command.time)
            case DiscardOrdinary():
                learner.discard_ordinary()
            case Forget():
                learner.forget(command.lesson)
    except TeachingRefusedError as error:
        code = ErrorCode.UNKNOWN_LESSON if isinstance(command, Forget) else ErrorCode.CANNOT_LEARN
        raise RequestError(code, str(error)) from None


def remember(decision: Decision, learner: Learner) -> None:
    """So that a carer can later teach an alarm as false."""
    for event in decision.events:
        if event.track is not None:
            learner.remember(event.details["incident"], event.track)
        elif "evidence" in event.details:  # a ring for a fall, or for the floor
            learner.note_ring(event.details["incident"])
    for incident, landing in decision.view.landings.items():
        learner.note_landing(incident, landing.place, on_floor=landing.on_floor)


def summary(learner: Learner) -> Teaching:
    lessons = tuple([lesson.id for lesson in learner.lessons])
    return Teaching(lessons, learner.alarms, learner.ordinary_windows)
