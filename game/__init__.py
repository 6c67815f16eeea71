"""The rules of the game. Time and randomness are arguments; nothing here does input or output."""
