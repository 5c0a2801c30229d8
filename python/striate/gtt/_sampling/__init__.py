"""The first stage: from images to profiles and patches in canonical form."""
