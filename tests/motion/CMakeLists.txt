# The monitor, the continuous oracle and the scenarios.
