"""Shortcuts to a small image, and the formats that Pillow does not read by itself, one file for each."""
