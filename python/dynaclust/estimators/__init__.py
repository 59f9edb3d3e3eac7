"""scikit-learn estimators: thin wrappers, and the only modules that always import it."""
