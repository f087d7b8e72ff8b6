"""`course slides`: a deck for each chapter, made from the students' copy."""
