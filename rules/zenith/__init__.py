"""Zenith-3 Power Skills, by Mike Bourke."""
