"""What the commands do, apart from reading their arguments. The Python API calls the same functions."""
