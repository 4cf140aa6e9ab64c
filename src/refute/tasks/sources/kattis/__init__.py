"""Problem packages in the Kattis (ICPC) format, from the legacy version to 2025-09."""
