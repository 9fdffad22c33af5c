"""The search for identifying equations. Everything here only proposes."""
