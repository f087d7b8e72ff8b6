"""A notebook as cells and exercises, the students' copy of it, and how that is handed out."""
