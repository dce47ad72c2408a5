"""How the practice model reads. The steps, in order: words, slots, values, fitting, filling, choosing."""
