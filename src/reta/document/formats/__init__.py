"""One module for each way of writing a Document. Each escapes all the text it is given."""
