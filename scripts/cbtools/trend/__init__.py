"""Each benchmark over the nights: where a lasting step began, and what else changed then."""
