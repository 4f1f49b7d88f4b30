"""The owner's keyword tree: finding a word's place in it, and reading and writing it as a list."""
