"""Rebuild the starter adapters: `python -m recipes --help`."""
