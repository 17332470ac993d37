"""Adjusted means and slopes as a result: tables, sentences and a figure."""
