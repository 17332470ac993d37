"""The `reta` command."""
