"""One file for each container format: where its metadata and its image data lie."""
