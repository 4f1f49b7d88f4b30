"""The record of every photo, its region vectors and the query language."""
