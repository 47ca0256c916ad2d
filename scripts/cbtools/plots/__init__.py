"""Draws pictures of results, and builds the page that holds them.

`inputs` reads the results, `gallery` decides which pictures they give, and most other modules draw one kind each. Only
`cli`, `markup` and `page_nodes` may be imported without Matplotlib.
"""
