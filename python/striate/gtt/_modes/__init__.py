"""The second stage: the most likely form for each jet, and the studies that hold them."""
