"""The form of a turn for a small model: each answer is one call with flat arguments, or the reply."""
