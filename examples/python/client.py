"""Stream a mixed batch to a snapjudge daemon, then page through its history.

Generate the stubs first, as docs/api.md shows. Usage:

    SNAPJUDGE_TOKEN=... [SNAPJUDGE_TLS_CA=cert.pem] client.py [https://]HOST:PORT
"""

import os
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path

import grpc
from snapjudge.v1 import (
    history_pb2,
    history_pb2_grpc,
    judge_pb2,
    judge_pb2_grpc,
    types_pb2,
)

PIECE_BYTES = 1 << 20
SIGNED = (("authorization", "Bearer " + os.environ.get("SNAPJUDGE_TOKEN", "")),)

CASES = [
    ("tiny", b"2 3 1 1 2 3\n", "ROSE"),
    ("corridor", b"5 1 2 1 4 1\n", "ROSE"),
    ("head-on", b"2\n0 0 0 4 0 0\n4 0 0 0 0 0\n", "CLASH"),
    ("broken", b"2 3 1 1 2.5 3\n", None),
    # Larger than one message may be, so it travels in pieces.
    ("padded", b"1\n" + b" " * (5 * PIECE_BYTES) + b"1 2 3 4 5 6\n", None),
]


def steps() -> Iterator[judge_pb2.JudgeStreamRequest]:
    opening = judge_pb2.OpenRun(request_id=str(uuid.uuid4()), source="client.py")
    yield judge_pb2.JudgeStreamRequest(open=opening)
    for name, data, expected in CASES:
        *pieces, last = (data[at : at + PIECE_BYTES] for at in range(0, len(data), PIECE_BYTES))
        for piece in pieces:
            yield judge_pb2.JudgeStreamRequest(piece=types_pb2.Piece(data=piece))
        case = types_pb2.Case(name=name, data=last, expected=expected)
        yield judge_pb2.JudgeStreamRequest(batch=types_pb2.CaseBatch(cases=[case]))
    yield judge_pb2.JudgeStreamRequest(close=judge_pb2.CloseRun(cases=len(CASES)))


def upload(channel: grpc.Channel) -> None:
    for reply in judge_pb2_grpc.JudgeServiceStub(channel).JudgeStream(steps(), metadata=SIGNED):
        for case in reply.results.cases:
            print(case.name, case.answer or "-", types_pb2.Verdict.Name(case.verdict))
        if reply.HasField("closed"):
            print(f"run {reply.closed.id}: {reply.closed.passed} of {reply.closed.cases} passed")


def page_through_history(channel: grpc.Channel) -> None:
    history = history_pb2_grpc.HistoryServiceStub(channel)
    request = history_pb2.ListCasesRequest(page_size=2)
    for _ in range(3):  # These pages hold the newest cases, which include the ones just sent.
        page = history.ListCases(request, metadata=SIGNED)
        print("page:", *(case.result.name for case in page.cases))
        if not page.next_page_token:
            return
        request.page_token = page.next_page_token


def connect(address: str) -> grpc.Channel:
    if not address.startswith("https://"):
        return grpc.insecure_channel(address.removeprefix("http://"))
    trusted = os.environ.get("SNAPJUDGE_TLS_CA")
    credentials = grpc.ssl_channel_credentials(Path(trusted).read_bytes() if trusted else None)
    return grpc.secure_channel(address.removeprefix("https://"), credentials)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with connect(sys.argv[1]) as channel:
        upload(channel)
        page_through_history(channel)


if __name__ == "__main__":
    main()
