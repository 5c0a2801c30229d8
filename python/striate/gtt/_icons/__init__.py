"""The simplest profiles and patches that have a given jet. They need no images."""
