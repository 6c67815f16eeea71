"""The error that a user can mend, as opposed to a bug."""


class InputError(Exception):
    """Bad input or a bad setting. The message names the cause and is shown as it is, without a traceback."""
