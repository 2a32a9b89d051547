"""Zenith-3 Power Skills."""

KEY = "zenith"
