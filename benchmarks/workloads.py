"""The benchmark's networks, for Paddle's API or PyTorch's."""

from typing import Any

TRAINING = {
    "cnn": (64, 1, 28, 28),
    "resnet": (16, 3, 64, 64),
    "mobile": (16, 3, 96, 96),
    "transformer": (16, 64, 256),
    "unet": (4, 3, 80, 112),
    "vit": (6, 3, 160, 160),
    "lstm": (24, 50, 128),
}
CHANGING = ["eval:text@1,8:110,256", "train:text@8,10:85,256", "eval:mobile@1,3,96:320:16,96:320:16"]
FOR_GPUS = {"resnet50": (64, 3, 224, 224), "bert": (32, 256, 768)}

_CLASSIFIERS = """PPLCNetV2_base PPHGNetV2_B0 EfficientNetB0 ShuffleNetV2_x1_0 GhostNet_x1_0 MobileNetV2 DenseNet121
SE_ResNeXt50_32x4d HRNet_W18_C RepVGG_A0 ConvNeXt_tiny DeiT_tiny_patch16_224 MixNet_S
PVT_V2_B0"""
# For export_networks.py: the toolkit, its name or configuration for the network, and the input.
TOOLKIT_NETWORKS = {
    **{name.split("_patch")[0]: ("PaddleClas", name, (1, 3, 224, 224)) for name in _CLASSIFIERS.split()},
    "MobileViT_XS": ("PaddleClas", "MobileViT_XS", (1, 3, 256, 256)),
    "PP-LiteSeg": ("PaddleSeg", "pp_liteseg/pp_liteseg_stdc1_cityscapes_1024x512_scale0.5_160k.yml", (1, 3, 256, 512)),
    "BiSeNetV2": ("PaddleSeg", "bisenet/bisenet_cityscapes_1024x1024_160k.yml", (1, 3, 256, 512)),
    "Fast-SCNN": ("PaddleSeg", "fastscnn/fastscnn_cityscapes_1024x1024_160k.yml", (1, 3, 512, 1024)),
    "SegFormer_B0": ("PaddleSeg", "segformer/segformer_b0_cityscapes_1024x512_160k.yml", (1, 3, 256, 512)),
    "U-Net": ("PaddleSeg", "unet/unet_cityscapes_1024x512_160k.yml", (1, 3, 128, 128)),
    "DDRNet": ("PaddleSeg", "ddrnet/ddrnet23_cityscapes_1024x1024_120k.yml", (1, 3, 256, 512)),
    "PicoDet-S": ("PaddleDetection", "picodet/picodet_s_320_coco_lcnet.yml", (1, 3, 320, 320)),
    "PP-YOLOE+t": ("PaddleDetection", "ppyoloe/ppyoloe_plus_crn_t_auxhead_320_300e_coco.yml", (1, 3, 320, 320)),
    "YOLOX-nano": ("PaddleDetection", "yolox/yolox_nano_300e_coco.yml", (1, 3, 416, 416)),
    "RT-DETR-R18": ("PaddleDetection", "rtdetr/rtdetr_r18vd_6x_coco.yml", (1, 3, 640, 640)),
    "PP-OCRv5_mobile_det": ("PaddleOCR", "det/PP-OCRv5/PP-OCRv5_mobile_det.yml", (1, 3, 640, 640)),
    "PP-OCRv5_server_det": ("PaddleOCR", "det/PP-OCRv5/PP-OCRv5_server_det.yml", (1, 3, 320, 320)),
    "PP-OCRv5_mobile_rec": ("PaddleOCR", "rec/PP-OCRv5/PP-OCRv5_mobile_rec.yml", (1, 3, 48, 320)),
    "PP-OCRv5_server_rec": ("PaddleOCR", "rec/PP-OCRv5/PP-OCRv5_server_rec.yml", (1, 3, 48, 320)),
    "CRNN": ("PaddleOCR", "rec/rec_mv3_none_bilstm_ctc.yml", (1, 3, 32, 320)),
}


def network(name: str, library: Any) -> Any:
    """Each gives ten logits for a sample."""
    nn, is_torch = library.nn, library.__name__ == "torch"
    base = nn.Module if is_torch else nn.Layer
    batch_first = {"batch_first": True} if is_torch else {}

    def layer(kind: str, *args: Any, **options: Any) -> Any:
        return getattr(nn, kind.replace("2D", "2d").replace("2dTranspose", "Transpose2d") if is_torch else kind)(
            *args, **options
        )

    def unit(inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1, act: str = "ReLU") -> Any:
        conv = layer("Conv2D", inputs, outputs, size, stride, size // 2, groups=groups)
        return nn.Sequential(conv, layer("BatchNorm2D", outputs), layer(act))

    def encoders(width: int, heads: int, count: int = 4) -> list[Any]:
        return [nn.TransformerEncoderLayer(width, heads, 4 * width, 0.0, "gelu", **batch_first) for _ in range(count)]

    def head(width: int) -> list[Any]:
        return [layer("AdaptiveAvgPool2D", 1), nn.Flatten(), nn.Linear(width, 10)]

    class Around(base):
        """`combine(x, inner(x))`."""

        def __init__(self, combine: Any, *inner: Any) -> None:
            super().__init__()
            self.combine, self.inner = combine, nn.Sequential(*inner)

        def forward(self, x: Any) -> Any:
            return self.combine(x, self.inner(x))

    class Bottleneck(base):
        def __init__(self, inputs: int, width: int, stride: int) -> None:
            super().__init__()
            last = unit(width, 4 * width, 1, act="Identity")
            self.inner = nn.Sequential(unit(inputs, width, 1), unit(width, width, 3, stride), last)
            self.skip = nn.Identity() if inputs == 4 * width else unit(inputs, 4 * width, 1, stride, act="Identity")

        def forward(self, x: Any) -> Any:
            return nn.functional.relu(self.inner(x) + self.skip(x))

    if name == "resnet50":
        stages = [unit(3, 64, 7, 2), layer("MaxPool2D", 3, 2, 1)]
        for inputs, width, stride, count in ((64, 64, 1, 3), (256, 128, 2, 4), (512, 256, 2, 6), (1024, 512, 2, 3)):
            stages += [Bottleneck(inputs, width, stride), *[Bottleneck(4 * width, width, 1) for _ in range(count - 1)]]
        return nn.Sequential(*stages, *head(2048))
    if name == "bert":
        return nn.Sequential(Around(lambda x, y: y.mean(1), *encoders(768, 12, 12)), nn.Linear(768, 10))
    if name == "text":
        return nn.Sequential(Around(lambda x, y: y.mean(1), *encoders(256, 8)), nn.Linear(256, 10))
    if name == "cnn":
        body = [unit(1, 32, 3), layer("MaxPool2D", 2), unit(32, 64, 3), layer("MaxPool2D", 2), nn.Flatten()]
        return nn.Sequential(*body, nn.Linear(3136, 128), nn.ReLU(), nn.Linear(128, 10))
    if name == "transformer":
        return nn.Sequential(*encoders(256, 8), nn.Flatten(), nn.Linear(64 * 256, 10))
    if name == "vit":
        patches = Around(lambda x, y: y.flatten(2).mT, layer("Conv2D", 3, 192, 16, 16))
        return nn.Sequential(patches, Around(lambda x, y: y.mean(1), *encoders(192, 3)), nn.Linear(192, 10))
    if name == "lstm":
        return nn.Sequential(Around(lambda x, y: y[0].mean(1), nn.LSTM(128, 256, 2, **batch_first)), nn.Linear(256, 10))
    if name == "unet":
        body: list[Any] = []
        for width in (64, 32, 16):
            down = [layer("MaxPool2D", 2), unit(width, 2 * width, 3)]
            up = layer("Conv2DTranspose", 2 * width, width, 2, 2)
            body = [Around(lambda x, y: library.cat([x, y], 1), *down, *body, up), unit(2 * width, width, 3)]
        return nn.Sequential(unit(3, 16, 3), *body, *head(16))
    body = [unit(3, 32, 3, 2)]
    for width in (32, 64, 128):
        if name == "resnet":
            body += [
                Around(lambda x, y: x + y, unit(width, width, 3), unit(width, width, 3)),
                unit(width, 2 * width, 3, 2),
            ]
        else:
            shapes = [(width, width, 3, 1, width), (width, 2 * width, 1), (2 * width, 2 * width, 5, 2, 2 * width)]
            body += [unit(*shape, act="Hardswish") for shape in (*shapes, (2 * width, 2 * width, 1))]
    return nn.Sequential(*body, *head(256))
