"""Learning from corrections, applying a new model, and explaining its keywords."""
