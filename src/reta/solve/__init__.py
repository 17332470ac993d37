"""Blocks become mergeable cross-products, and those a Solution. docs/architecture.md has why."""
