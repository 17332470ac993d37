"""A fitted model written as an equation, for tables, sentences and figures alike."""
