"""The keyword models of the two papers, for any feature set."""
