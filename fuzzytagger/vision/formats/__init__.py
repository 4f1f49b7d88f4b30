"""Shortcuts to a small image, one file for each format that has any."""
