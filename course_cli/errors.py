"""The errors that a user is told about in one line."""


class UserError(Exception):
    """A mistake by the user. The message names the cause and the cure."""


class Unreadable(UserError):
    """A file that should be a notebook of some chapter is not."""


class Damaged(UserError):
    """A file that the grading folder kept is not as it was."""


class NotGradedYet(UserError):
    """Some attempt has no result under the chapter as it now is."""
