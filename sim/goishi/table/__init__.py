"""A game, its physical stones, and the hand that moves them."""
