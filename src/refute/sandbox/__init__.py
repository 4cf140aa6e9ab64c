"""Confining, watching and measuring a process. native/warden.c explains how."""
