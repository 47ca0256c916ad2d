"""Pictures of results, and the page that holds them. Only `cli` may be imported without Matplotlib."""
