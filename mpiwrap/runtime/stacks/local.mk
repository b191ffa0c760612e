# Sampling.
