"""Text becomes ordered terms, and expressions become values. Nothing is ever passed to eval."""
