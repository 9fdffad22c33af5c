"""Maximum likelihood estimates, and the tests that compare them."""
