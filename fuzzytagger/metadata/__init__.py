"""Keywords in files."""
