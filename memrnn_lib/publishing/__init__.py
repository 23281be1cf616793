"""Turns the notebooks into a site, or into notebooks for students."""
