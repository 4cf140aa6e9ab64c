"""To be deleted once tasks/sources/packages/listing.py imports from judge.trust."""

from refute.judge.trust import Candidates, Reference, pick_references

__all__ = ["Candidates", "Reference", "pick_references"]
