"""Numbers become sentences: the meaning, the verdicts and the worked steps."""
