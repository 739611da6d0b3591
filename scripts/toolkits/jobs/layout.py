"""The layout models of PaddleOCR and PaddleX, which PaddleDetection trains: name its folder as this toolkit's.

PP-DocLayout-S and -L are the networks of two of its configurations, here at their full width. The larger has a
shorter decoder.
"""

from jobs.detection import CENTRED_BOXES, FEW, NORMALIZED_BOXES, PAD_LABELS, fixed_size, readers, run_model

TITLE = "PaddleDetection, October 2024, for PaddleOCR's layout"
PICODET = {
    "LCNet": {"scale": 0.35},
    "PicoHead": {"conv_feat": {"num_convs": 1}, **FEW},
    "TestDataset": None,  # the toolkit's is an object, which settings can't be merged into
}
MODELS = {
    "PicoDet_layout_1x": (
        "picodet/legacy_model/application/layout_analysis/picodet_lcnet_x1_0_layout",
        readers(),
        fixed_size(),
        PICODET,
    ),
    "PP-DocLayout-S": (
        "picodet/picodet_s_320_coco_lcnet",
        readers(PAD_LABELS),
        fixed_size(),
        {"PicoHeadV2": {"static_assigner": {"topk": 4}, **FEW}},  # the smallest map has four cells
    ),
    "PP-DocLayout-L": (
        "rtdetr/rtdetr_hgnetv2_l_6x_coco",
        readers(CENTRED_BOXES, first=NORMALIZED_BOXES),
        fixed_size(),
        {"norm_bias": 1.0},
        {"RTDETRTransformer": {"num_queries": 30, "num_decoder_layers": 2}, "DETRPostProcess": {"num_top_queries": 20}},
    ),
}
JOBS = {name: lambda job, model=model: run_model(*model, job=job) for name, model in MODELS.items()}
