"""Tables that a preset adds to its study. None holds a participant's or a recording's id."""
