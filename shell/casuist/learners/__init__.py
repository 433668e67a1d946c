"""Learned components, their optimizers, preprocessing and cross-validation."""
