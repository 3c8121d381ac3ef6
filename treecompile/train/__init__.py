"""Trees, forests and boosting, trained in NumPy."""
