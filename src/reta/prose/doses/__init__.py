"""Trends and optima as results: their tables, equations, sentences and figures."""
