"""Teaching with a recording: lessons, quizzes, marking, class results and export."""
