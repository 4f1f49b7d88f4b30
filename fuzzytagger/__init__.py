"""Keywords for your photos, predicted on your own computer and learned from your corrections."""

__version__ = "0.1.0"
