"""The second stage: where the table is in a text or a sheet, and which lines are not its rows."""
