"""What all formats of problem packages share: finding them, and reading their files safely."""
