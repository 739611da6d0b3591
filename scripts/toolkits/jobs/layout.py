"""The layout models of PaddleOCR and PaddleX, which PaddleDetection trains: name its folder as this toolkit's."""

from jobs.detection import FEW, fixed_size, readers, run_model

TITLE = "PaddleDetection 2.8, for PaddleOCR's layout"
PICODET = "picodet/legacy_model/application/layout_analysis/picodet_lcnet_x1_0_layout"
SETTINGS = {
    "LCNet": {"scale": 0.35},
    "PicoHead": {"conv_feat": {"num_convs": 1}, **FEW},
    "TestDataset": None,  # the toolkit's is an object, which settings can't be merged into
}
JOBS = {"PicoDet_layout_1x": lambda job: run_model(PICODET, readers(), fixed_size(), SETTINGS, job=job)}
