"""Homework for a class: each student's own data, sheet and solution, and one table of answers."""
