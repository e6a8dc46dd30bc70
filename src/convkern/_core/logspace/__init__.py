"""The recurrences in log space: slow, short, and right for every input."""
