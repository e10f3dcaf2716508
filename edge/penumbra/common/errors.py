"""The error that a user can put right."""


class InputError(Exception):
    """Bad input. The command line prints it as one line and exits 2."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause.rstrip('.')}. {self.remedy.rstrip('.')}."
