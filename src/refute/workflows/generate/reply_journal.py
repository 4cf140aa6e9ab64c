"""Temporary, until the callers import journal_records."""

from refute.workflows.generate.journal_records import Slot
from refute.workflows.generate.journal_records import read_conversations as conversations

__all__ = ["Slot", "conversations"]
