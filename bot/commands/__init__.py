"""Declaring commands, options, buttons and forms, once for Discord and the terminal."""
