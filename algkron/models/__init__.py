"""What a model is, its constructors, and its text form."""
