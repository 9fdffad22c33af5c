"""Threshold functions and codes, zonosets, modes, and bounds on what RBMs represent."""

from algkron.threshold.arrangements import (
    Zonoset,
    inference_regions,
    max_inference_regions,
    zonoset,
)
from algkron.threshold.bounds import approximation_error, is_known_universal, smallest_mixture
from algkron.threshold.codes import ThresholdCode, threshold_code
from algkron.threshold.functions import Separation, is_self_dual, is_threshold, threshold_functions
from algkron.threshold.maxima import ModalRBM, modes, rbm_with_strong_modes, strong_modes
from algkron.threshold.reconstruction import Reconstruction, reconstructible, reconstructs

__all__ = [
    "ModalRBM",
    "Reconstruction",
    "Separation",
    "ThresholdCode",
    "Zonoset",
    "approximation_error",
    "inference_regions",
    "is_known_universal",
    "is_self_dual",
    "is_threshold",
    "max_inference_regions",
    "modes",
    "rbm_with_strong_modes",
    "reconstructible",
    "reconstructs",
    "smallest_mixture",
    "strong_modes",
    "threshold_code",
    "threshold_functions",
    "zonoset",
]
