"""Pixels to regions and their features."""
