"""The query language: reading a query, and running it on the search cache."""
