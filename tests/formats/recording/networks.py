"""Every recorded network."""

import networks_control
import networks_detection
import networks_layers
import networks_old
import networks_tensors
from case_table import CASES

__all__ = ["CASES", "networks_control", "networks_detection", "networks_layers", "networks_old", "networks_tensors"]
