"""Errors that are the user's to fix."""


class UserError(Exception):
    """Ends the program with its text as one line on stderr, and status 1."""
