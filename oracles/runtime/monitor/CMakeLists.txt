# The safety monitor.
