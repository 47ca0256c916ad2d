repo:
  namespace: cb
  api: v2.2
