"""Finding the photos in folders, and telling which are new, changed or missing."""
