"""Kept for `culi_learn.base.errors`, which programs import."""
