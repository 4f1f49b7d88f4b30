"""The owner's keyword tree: finding a word's place in it, listing it, and changing it."""
