"""Where a species lives today: the distribution map, the range cut from it, and how sure its area is."""
