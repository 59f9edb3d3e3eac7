"""What a fit leaves: predictors, the tree and the model file."""
