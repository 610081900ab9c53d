"""Canonical audio: mono 16 kHz PCM16, made once and kept as evidence."""
