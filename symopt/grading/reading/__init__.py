"""From a text and its question to every plausible reading. Nothing here sees a key."""
