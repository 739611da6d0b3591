"""`predict.py INPUTS.npz FOLDER PREFIX...` runs each model in the predictor, and saves its outputs as FOLDER/N.npz."""

import sys
from pathlib import Path

import numpy as np

from paddle import inference

inputs, folder = np.load(sys.argv[1]), Path(sys.argv[2])
folder.mkdir(exist_ok=True)
for index, prefix in enumerate(sys.argv[3:]):
    program = f"{prefix}.json" if Path(f"{prefix}.json").exists() else f"{prefix}.pdmodel"
    config = inference.Config(program, f"{prefix}.pdiparams")
    config.disable_mkldnn()  # PaddlePaddle's predictor has faults with oneDNN
    config.disable_glog_info()
    predictor = inference.create_predictor(config)
    for position, name in enumerate(predictor.get_input_names()):
        predictor.get_input_handle(name).copy_from_cpu(inputs[name if name in inputs else f"arr_{position}"])
    predictor.run()
    outputs = [predictor.get_output_handle(name).copy_to_cpu() for name in predictor.get_output_names()]
    np.savez(folder / f"{index}.npz", *outputs)
