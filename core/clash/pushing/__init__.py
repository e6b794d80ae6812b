"""The search for a translation that ends a clash."""
