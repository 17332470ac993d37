"""The kinds of model. Each supplies what differs: its numbers, printouts, sentences and figure."""
