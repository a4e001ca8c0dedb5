"""The probabilistic models that re-weight or re-order the default ranking, over either back end."""
