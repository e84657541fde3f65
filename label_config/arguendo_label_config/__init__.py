"""Label Studio configs, and the translation between their results and our documents."""
