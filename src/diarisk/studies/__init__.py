"""Plans, and the nested validation that carries them out."""
