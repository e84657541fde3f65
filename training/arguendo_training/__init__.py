"""Fine-tune and evaluate adapters."""
