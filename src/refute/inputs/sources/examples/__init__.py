"""Infers a grammar from example inputs."""
