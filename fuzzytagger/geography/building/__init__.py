"""Making the database of places from the packages that carry the data. Only a child process imports this."""
