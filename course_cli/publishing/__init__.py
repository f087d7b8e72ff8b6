"""The course in forms other than notebooks."""
