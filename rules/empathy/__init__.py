"""Empathy power levels, in the family of GDW's Dark Conspiracy."""
