"""What a broadcast or a reduction should cost, from the cost of single messages. Only `pictures` needs Matplotlib."""
