"""Saved models: arrays and JSON in a zip file, with a format version and no pickle."""
