"""Grades, feedback and reports, each a function of what the store holds."""
