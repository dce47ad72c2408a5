"""How the practice model reads. In order: words, slots, values, filling, choosing; then memory and repair."""
