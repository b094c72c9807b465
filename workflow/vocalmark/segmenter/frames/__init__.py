"""The `frames` model, which a lab trains on its own annotations: a frozen Whisper encoder and an LSTM."""
