"""Each provider's API as pure functions: a request to bytes, and bytes to a round."""
