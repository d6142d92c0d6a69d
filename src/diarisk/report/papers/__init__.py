"""The page that sets a paper's figures beside ours, with and without its leaks."""
