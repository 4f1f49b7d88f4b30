"""What can be wrong with a film. It can be imported without PyAV."""


class UnusableFilm(Exception):
    """Its text can follow the file's name."""
