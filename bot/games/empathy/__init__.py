"""Empathy power levels."""

KEY = "empathy"
