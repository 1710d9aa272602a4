---
# With false, the workers cannot log in to each other, and the driver does the work that needs that.
micc_peers: true
