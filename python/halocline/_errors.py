class Error(Exception):
    """A failure, with the message that the command would print."""

    __module__ = "halocline"


class InputError(Error, ValueError):
    """The model, an option or an input is wrong. The command would exit with status 2."""

    __module__ = "halocline"


class RunError(Error, RuntimeError):
    """The run failed: blow-up, memory, disk or device. The command would exit with status 1."""

    __module__ = "halocline"
