"""From a file as someone saved it to a typed table."""
