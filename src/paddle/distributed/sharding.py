"""Not supported. This file is here so that an import of it says so."""

from paddle.distributed.unsupported import refusal

raise ImportError(refusal(__name__, "sharding"))
