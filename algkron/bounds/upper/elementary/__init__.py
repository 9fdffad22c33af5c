"""The search for upper bounds that know no family. It only proposes; `elementary_checker.py` checks."""
