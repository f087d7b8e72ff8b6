"""The marking page: served on this machine, or written out for assistants."""
