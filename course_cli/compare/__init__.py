"""`course compare`: from a file of predictions to a decision, and a page that shows it."""
