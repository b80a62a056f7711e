"""Frames and objects as boxes, with an arrow for each reference."""
