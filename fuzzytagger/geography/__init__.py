"""Naming the place of a GPS position, offline, from GeoNames."""
