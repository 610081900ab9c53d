"""Normalisers: what counts as the same words."""
