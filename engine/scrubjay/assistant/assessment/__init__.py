"""A class's submissions, set beside the teacher's solution."""
