"""The client for services that speak OpenAI's chat protocol."""
