"""Runs a command while moto serves DynamoDB on loopback, at the address in SUBWATCH_TEST_DYNAMODB.

moto never throttles and is always consistent, so a front adds what the real service would do.
The start of a table's name chooses its faults:

    flaky-   throttles, cancels transactions, leaves items unprocessed, cuts pages short,
             loses replies
    slow-    stores a journal entry, but says that it is in progress until its token came 8 times
    lost-    stores a journal entry, and answers every attempt with a 500
    cut-     takes a session's parts, and refuses the transaction that would list it
"""

import json
import logging
import os
import subprocess
import sys
import threading
from collections import Counter

from moto.server import create_backend_app
from werkzeug.serving import make_server
from werkzeug.test import Client
from werkzeug.wrappers import Request, Response

MOTO = Client(create_backend_app("dynamodb"))
ONE_AT_A_TIME = threading.Lock()  # moto's transactions are not atomic between threads
REQUESTS = Counter()
APPLIED_TOKENS = set()


def reply(body, status=200):
    return Response(json.dumps(body), status, content_type="application/x-amz-json-1.0")


def error(code, message, status=400, **more):
    kind = f"com.amazonaws.dynamodb.v20120810#{code}"
    return reply({"__type": kind, "message": message, **more}, status)


def cancelled(reason):
    reasons = [{"Code": "None"}, {"Code": reason}]
    return error("TransactionCanceledException", "cancelled", CancellationReasons=reasons)


def ask_moto(target, body):
    headers = {"X-Amz-Target": target, "Content-Type": "application/x-amz-json-1.0"}
    answer = MOTO.post("/", data=json.dumps(body), headers=headers)
    return Response(answer.data, answer.status_code, content_type="application/x-amz-json-1.0")


def table_of(body):
    if "TransactItems" in body:
        return next(iter(body["TransactItems"][0].values()))["TableName"]
    return body.get("TableName") or next(iter(body["RequestItems"]))


def flaky(target, operation, table, body):
    """The fault whose turn it is, or None."""
    REQUESTS[table, operation] += 1
    match operation, REQUESTS[table, operation] % 4:
        case "TransactWriteItems", 1:
            return cancelled("TransactionConflict")
        case "TransactWriteItems", 2:
            return cancelled("ThrottlingError")
        case "TransactWriteItems", 3:
            if ask_moto(target, body).status_code == 200:
                APPLIED_TOKENS.add(body["ClientRequestToken"])
            return error("InternalServerError", "the reply was lost", 500)
        case "BatchWriteItem", 1 | 2:
            first, *rest = body["RequestItems"][table]
            ask_moto(target, {"RequestItems": {table: [first]}})
            return reply({"UnprocessedItems": {table: rest} if rest else {}})
        case "Query" | "BatchWriteItem", 3:
            return error("ProvisionedThroughputExceededException", "slow down")
        case "Query", _:
            return ask_moto(target, {**body, "Limit": min(2, body.get("Limit", 2))})
    return None


def unfinished(target, table, body):
    """Applies a transaction once for each token, and does not say so."""
    token = body["ClientRequestToken"]
    REQUESTS[token] += 1
    if REQUESTS[token] == 1:
        ask_moto(target, body)
    if table.startswith("lost-") or REQUESTS[token] == 1:
        return error("InternalServerError", "the reply was lost", 500)
    if REQUESTS[token] < 8:
        return error("TransactionInProgressException", "in progress")
    return reply({})


@Request.application
def front(request):
    target, body = request.headers["X-Amz-Target"], json.loads(request.data)
    operation, table = target.split(".")[1], table_of(body)
    if operation in ("GetItem", "Query", "Scan") and not body.get("ConsistentRead"):
        return error("TestFailure", "this read could miss a write that was answered")
    if operation == "Scan" and body.get("Limit") != 1:
        return error("TestFailure", "this reads the whole table")
    if operation == "TransactWriteItems" and len(request.data) > 4_000_000:
        return error("ValidationException", "the transaction is over 4 MB")
    is_transaction = operation == "TransactWriteItems"
    if table.startswith("cut-") and is_transaction and b'"session#' in request.data:
        return error("AccessDeniedException", "cut off")
    with ONE_AT_A_TIME:
        if table.startswith(("slow-", "lost-")) and is_transaction and b'"journal#' in request.data:
            return unfinished(target, table, body)
        if body.get("ClientRequestToken") in APPLIED_TOKENS:
            return reply({})
        fault = table.startswith("flaky-") and flaky(target, operation, table, body)
        return fault or ask_moto(target, body)


if __name__ == "__main__":
    logging.getLogger("werkzeug").setLevel(logging.CRITICAL)
    server = make_server("127.0.0.1", 0, front, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    environment = {**os.environ, "SUBWATCH_TEST_DYNAMODB": f"127.0.0.1:{server.port}"}
    sys.exit(subprocess.call(sys.argv[1:], env=environment))
