"""Each module turns result tables into the blocks of one part of a page."""
