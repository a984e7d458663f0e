"""Errors whose message is written for the person at the keyboard."""


class ElvaError(Exception):
    """Something that the user can act on. The command line prints it without a traceback."""


class InputError(ElvaError):
    """A file, table or option cannot be used."""


class AudioError(ElvaError):
    """One recording holds no usable audio."""


class ModelError(ElvaError):
    """A model cannot be fetched or loaded, so no record can go through the stage that needs it."""


class StorageError(ElvaError):
    """Results cannot be read or written."""
