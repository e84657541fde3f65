"""Whether premises suffice for their conclusion, what speaks against it, and a rewrite."""
