"""Python plugins: their hooks, our own models as one of them, and what keeps a faulty one from harm."""
