# The continuous oracle.
