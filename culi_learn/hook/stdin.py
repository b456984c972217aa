"""Read the payload from a stdin that the host may never close."""

from culi_learn.system import pipes, quick_json

MAX_PAYLOAD_BYTES = 16_000_000
_FIRST_BYTE_SECS = 60  # a busy host can be slow to begin, and its job must not be lost
_NEXT_BYTE_SECS = 3


def read_payload() -> object:
    """Returns as soon as one whole JSON object has come."""
    data = bytearray()
    patience = _FIRST_BYTE_SECS
    while chunk := pipes.read_some(0, patience):
        patience = _NEXT_BYTE_SECS
        data += chunk
        if len(data) > MAX_PAYLOAD_BYTES:
            raise ValueError("the payload is over 16 MB")
        if chunk.rstrip().endswith(b"}"):
            try:
                return quick_json.loads(bytes(data))
            except ValueError:
                continue  # that brace was not the last
    return quick_json.loads(bytes(data))
