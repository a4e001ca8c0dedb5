"""Learn a host's template from a sample of its pages, and take it out of each page."""

from threshr.noise.cleaning import BlockVerdict, Cleaned, clean, explain
from threshr.noise.learning import evidence_of, learn
from threshr.noise.model import NoiseModel, changed_keys

__all__ = ["BlockVerdict", "Cleaned", "NoiseModel", "changed_keys", "clean", "evidence_of", "explain", "learn"]
