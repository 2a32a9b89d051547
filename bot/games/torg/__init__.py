"""Torg, with Merits, Knacks and botch checks."""

KEY = "torg"
