"""Measuring a keyword model on a labelled data set."""
