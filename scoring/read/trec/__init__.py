"""TREC runs and qrels."""

from scoring.read.trec.encoding import (
    EMPTY_RANKING,
    NOTHING_POOLED,
    decode_photo,
    decode_tag,
    encode_photo,
    encode_ranking,
    encode_tag,
)

__all__ = [
    "EMPTY_RANKING",
    "NOTHING_POOLED",
    "decode_photo",
    "decode_tag",
    "encode_photo",
    "encode_ranking",
    "encode_tag",
]
