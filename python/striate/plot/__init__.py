"""Figures. Importing a module here loads Matplotlib."""
