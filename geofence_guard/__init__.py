"""Keeps drones and ROVs where they belong."""

__version__ = "0.1.0"
