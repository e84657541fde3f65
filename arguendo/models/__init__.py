"""Running models: the shared encoder with its adapters, and the text generators."""
