"""Whose each keyword on a photo is, and what is still to be written. No files, SQL or model."""
