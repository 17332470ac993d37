"""The first stage of reading: find the bytes, know their format, and unpack what they store."""
