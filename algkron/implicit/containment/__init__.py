"""Whether one model lies in another: `decision` tries the methods in turn."""
