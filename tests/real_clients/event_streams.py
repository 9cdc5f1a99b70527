"""A reply as the server-sent events of Anthropic's Messages API or OpenAI's Responses API."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from model_script import Call, Json, Reply


@dataclass(frozen=True)
class Tokens:
    """Under the names that subwatch uses: `input_tokens` is the uncached part."""

    input_tokens: int
    output_tokens: int
    cache_read_input_tokens: int
    cache_write_input_tokens: int


def messages_events(number: int, model: str, reply: Reply, tokens: Tokens) -> Iterator[Json]:
    usage = {
        "input_tokens": tokens.input_tokens,
        "cache_read_input_tokens": tokens.cache_read_input_tokens,
        "cache_creation_input_tokens": tokens.cache_write_input_tokens,
        # As from the real API, a placeholder. It is all that a capture's assistant lines have.
        "output_tokens": 1,
    }
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model}
    message |= {"content": [], "stop_reason": None, "usage": usage}
    yield {"type": "message_start", "message": message}
    for index, block in enumerate(reply.blocks):
        if isinstance(block, Call):
            empty = {"type": "tool_use", "id": f"toolu_{number}_{index}"}
            empty |= {"name": block.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block.arguments)}
        else:
            empty = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": block}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": "tool_use" if reply.calls else "end_turn"},
        "usage": {"output_tokens": tokens.output_tokens},
    }
    yield {"type": "message_stop"}


def responses_events(number: int, model: str, reply: Reply, tokens: Tokens) -> Iterator[Json]:
    response = {"id": f"resp_{number}", "model": model}
    yield {"type": "response.created", "response": response}
    for index, block in enumerate(reply.blocks):
        if isinstance(block, Call):
            item = call_item(block) | {"call_id": f"call_{number}_{index}"}
        else:
            item = {"type": "message", "role": "assistant", "id": f"msg_{number}_{index}"}
            item["phase"] = "commentary" if reply.calls else "final_answer"
            item["content"] = [{"type": "output_text", "text": block}]
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    cache = {
        "cached_tokens": tokens.cache_read_input_tokens,
        "cache_write_tokens": tokens.cache_write_input_tokens,
    }
    # Here the input includes what was cached, and the output includes the reasoning.
    whole_input = tokens.input_tokens + sum(cache.values())
    usage = {
        "input_tokens": whole_input,
        "input_tokens_details": cache,
        "output_tokens": tokens.output_tokens,
        "output_tokens_details": {"reasoning_tokens": tokens.output_tokens // 3},
        "total_tokens": whole_input + tokens.output_tokens,
    }
    yield {"type": "response.completed", "response": response | {"usage": usage}}


def call_item(call: Call) -> Json:
    if isinstance(call.arguments, str):
        return {"type": "custom_tool_call", "name": call.tool, "input": call.arguments}
    item = {"type": "function_call", "name": call.tool, "arguments": json.dumps(call.arguments)}
    if call.namespace:
        item["namespace"] = call.namespace
    return item
