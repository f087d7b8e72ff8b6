"""Course checks run in a process that runs no student code, and call the answers across a link."""
