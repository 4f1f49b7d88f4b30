"""Regions to keywords."""
