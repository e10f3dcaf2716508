"""What the household has asked of the node."""

from dataclasses import dataclass, replace

from penumbra.contract.commands import ModeName

__all__ = ["WATCHING", "Mode", "ModeName"]


@dataclass(frozen=True)
class Mode:
    name: ModeName = "watching"
    ends_t: float | None = None  #: the stream time at which it is over
    by: str | None = None  #: who asked for it
    then: "Mode | None" = None  #: the absence that this pause interrupts

    @property
    def absence(self) -> "Mode | None":
        """The `away` that is in force, also while a pause interrupts it."""
        return self if self.name == "away" else self.then

    def is_over(self, t: float) -> bool:
        return self.ends_t is not None and t >= self.ends_t

    def after(self, t: float) -> "Mode":
        """What follows it, once it is over at `t`."""
        return self.then if self.then and not self.then.is_over(t) else WATCHING

    def changed_to(self, wanted: "Mode") -> "Mode":
        """A pause neither ends an absence nor shortens a longer pause."""
        if wanted.name != "paused" or self.name == "watching":
            return wanted
        if self.name == "away":
            return replace(wanted, then=self)
        is_shorter = wanted.ends_t is not None and not self.is_over(wanted.ends_t)
        return self if is_shorter else replace(wanted, then=self.then)


WATCHING = Mode()
