"""What the worker processes do. Only this folder imports the statistics."""
