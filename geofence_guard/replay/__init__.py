"""Runs the guard over a recorded bag."""
