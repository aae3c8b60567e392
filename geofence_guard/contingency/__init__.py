"""Checks a route, its way home and its diverts."""
