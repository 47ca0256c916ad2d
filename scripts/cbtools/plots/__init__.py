"""Pictures of results. Only `cli` may be imported without Matplotlib."""
