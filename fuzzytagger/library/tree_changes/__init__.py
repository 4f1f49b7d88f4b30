"""Changing the keyword tree: planning a change, entering it in the journal, and carrying it out."""
