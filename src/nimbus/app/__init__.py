"""Makes every object, joins them, and runs them."""
