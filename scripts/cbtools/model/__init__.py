"""Predicts the time of a broadcast or a reduction from the cost of single messages.

The cost of a message depends on its size and on the distance between the two ranks, such as a shared cache or another
node (`machine`). `fit` finds those costs (`costs`) from ping-pongs and linear collectives, which `launches` and
`tables` read. `predict` then follows every message through an algorithm's tree (`trees`), while `network` lets
simultaneous messages share a link. Only `pictures` needs Matplotlib.
"""
