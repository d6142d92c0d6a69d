"""The report's sections. Each module turns results into a `Section`, or None if it has nothing."""
