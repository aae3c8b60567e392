"""Turns faults into one action."""
