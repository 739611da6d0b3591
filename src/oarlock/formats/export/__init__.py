"""Writes graphs as model files: Paddle's in `pir`, and ONNX in `onnx`. The modules beside those serve both."""

from oarlock.formats.export.pir import Export, export, write_files
from oarlock.formats.export.ports import ExportError, Port, unused_name
