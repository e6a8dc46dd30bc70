"""Recurrences whose number of states is known only at run time."""
