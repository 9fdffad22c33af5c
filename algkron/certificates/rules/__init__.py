"""The rules that bound a dimension, one to a file. None imports anything of the search."""
