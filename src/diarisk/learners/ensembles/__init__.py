"""Learners that join other learners, by their inner held-out predictions."""
