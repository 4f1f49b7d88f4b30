"""A few frames of a film, through PyAV, which is not imported for a photo."""
