"""Tells a visit from a homecoming, while the resident is away until a known time.

In a home with several nodes, the one that has the visitor in sight asks whether the resident is
back. It passes the question and its answer on, so that the others keep to the same.
"""

from penumbra.care import tuning
from penumbra.care.commands import BackState, PeerSighting, PeerVisit
from penumbra.care.people import People
from penumbra.care.questions import Questions
from penumbra.care.state import SavedVisit


class Visits:
    def __init__(self, people: People, questions: Questions, saved: SavedVisit) -> None:
        self._people, self._questions = people, questions
        self.state = saved.model_copy()
        self._in_sight = False

    @property
    def is_back(self) -> bool:
        """A carer has said so, or nobody has answered in time."""
        back, age_s = self.state.back, self.state.back_age_s
        return back == "yes" or (back == "asked" and age_s >= tuning.BACK_ANSWER_S)

    @property
    def news(self) -> PeerVisit | None:
        """What the other nodes should know."""
        state = self.state
        if state.back_is_ours and state.back_age_s < 2 * tuning.BACK_ANSWER_S:
            return PeerVisit(self._in_sight, state.back, state.back_age_s)
        return PeerVisit(in_sight=True) if self._in_sight else None

    @property
    def gist(self) -> tuple[object, ...]:
        """Changes when the state is worth saving anew."""
        state = self.state
        waits = state.back == "asked" and not self.is_back
        return state.back, (state.back_age_s if waits else state.stay_s) // 600

    def begin_absence(self) -> None:
        self.end_absence(came_home=False)
        self.state = SavedVisit()

    def end_absence(self, *, came_home: bool) -> None:
        self._questions.close("back", "unanswered" if self.is_back else "withdrawn")
        if self.state.empty_s is not None:
            self._people.forget_visitors(came_home=came_home)
        self.state.stay_s, self.state.empty_s, self._in_sight = 0.0, None, False

    def grow_older(self, elapsed_s: float) -> None:
        """Unlike a stay, these ages also run during a pause and after the absence."""
        self.state.away_s += elapsed_s
        self.state.back_age_s += elapsed_s

    def advance(self, elapsed_s: float) -> None:
        people, state = self._people, self.state
        # A bed or a bathroom holds whoever has not come out of it.
        self._in_sight = any(p.counted and not people.may_be_anywhere(p) for p in people)
        if state.empty_s is not None:
            state.stay_s += elapsed_s
            state.empty_s += elapsed_s
        if self._in_sight:
            state.empty_s = 0.0
            if state.stay_s >= tuning.HOMECOMING_S and state.back != "asked":
                self._questions.ask("back", tuning.BACK_ANSWER_S)
                self.note("asked")
        elif (state.empty_s or 0) >= tuning.VISIT_GAP_S or (people.left_by and not people.foremost):
            self._end_visit()

    def note(self, back: BackState, age_s: float = 0.0, *, ours: bool = True) -> None:
        """The question was asked or answered, here or at another node."""
        self.state.back, self.state.back_age_s, self.state.back_is_ours = back, age_s, ours
        if back == "no" and self.state.empty_s is not None:
            self.state.stay_s = tuning.HOMECOMING_S - tuning.ASK_BACK_AGAIN_S

    def hear_of_sighting(self, peer: PeerSighting) -> None:
        empty_s = tuning.VISIT_GAP_S if self.state.empty_s is None else self.state.empty_s
        if self._in_sight or peer.age_s > empty_s + 2 * tuning.SETTLE_S:
            return
        if peer.gone_out:
            self._end_visit()
        elif not peer.repeat:
            self.state.empty_s = min(peer.age_s, empty_s)

    def hear_of_visit(self, peer: PeerVisit) -> None:
        state = self.state
        if peer.in_sight:
            state.empty_s = 0.0
        if peer.back is None or peer.age_s > state.away_s:  # or it is of an earlier absence
            return
        slack_s = tuning.SETTLE_S * (-1 if peer.back == state.back else 1)
        if state.back is None or peer.age_s < state.back_age_s + slack_s:
            self._questions.close("back", "withdrawn" if peer.back == "asked" else peer.back)
            self.note(peer.back, peer.age_s, ours=False)

    def _end_visit(self) -> None:
        if self.state.empty_s is not None:
            self._people.expect_nobody()
        self.state.stay_s, self.state.empty_s = 0.0, None
