"""What to trade and expect, given the verdict. Nothing here changes it."""
