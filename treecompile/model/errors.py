"""The errors that treecompile raises beyond Python's own."""


class UnsupportedModelError(ValueError):
    """The model uses something that cannot be compiled exactly. The message names it."""


class InvalidModelError(ValueError):
    """The model or its file is damaged, or is no model at all."""


class TargetUnavailableError(RuntimeError):
    """This machine lacks a program that a target needs. The message says what to install."""
