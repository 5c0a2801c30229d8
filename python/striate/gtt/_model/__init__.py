"""The third stage: feature classes from the modes, and their use on images."""
