"""The exception for errors that the user can correct, such as a bad option or a damaged file."""


class UserError(Exception):
    """Ends the program with its text as one line on stderr, and status 1."""
