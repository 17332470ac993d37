"""Each verb's options and action. The library is imported only when one of them runs."""
