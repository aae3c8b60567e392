"""Judges from a flight log whether each failsafe acted on time."""
