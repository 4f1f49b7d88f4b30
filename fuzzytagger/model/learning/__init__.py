"""Learning from the owner: the default model and the terms that it blends."""
