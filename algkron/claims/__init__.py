"""The table of quantities, and the files that state claims about them."""
