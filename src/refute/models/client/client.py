"""Temporary: removed once workflows/generate imports the new names."""

from refute.models.chat import GaveUp
from refute.models.client.openai_chat import Client
from refute.models.client.retries import FIRST_WAIT

__all__ = ["FIRST_WAIT", "Client", "GaveUp"]
