"""`course quiz`: exams, question banks and practice, from the makers in solutions/quiz/."""
