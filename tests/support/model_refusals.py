"""What real model providers refuse, from their documentation and their users' reports."""

import re


def refusal_of(request, like):
    """The status and message with which the provider `like` would refuse, or None."""
    if like == "chat_only" and request.protocol.name != "chat":
        return 404, "Not found"
    reasons = _REFUSALS.get(request.protocol.name, lambda *_: ())(request, request.body, like)
    return next(((400, reason) for reason in reasons), None)


def _claude(request, body, like):
    if "temperature" in body:
        yield "`temperature` is not supported for this model."
    if body.get("tool_choice", {}).get("type") in ("any", "tool"):
        yield "Forced tool use is not supported for this model."
    if body.get("thinking", {}).get("type") == "enabled":
        yield "Thinking budgets are not supported for this model."
    if "haiku-4" in request.model and "effort" in body.get("output_config", {}):
        yield "This model does not support the effort parameter."
    # Stricter than the service, which takes replayed thinking if nothing before it has changed.
    if any(node.get("type") == "thinking" for node in _nodes(body["messages"])):
        yield "A thinking block is bound to the tools and messages that came before it."
    for node in _nodes(request.schema):
        if node.get("type") == "object" and node.get("additionalProperties") is not False:
            yield "output_config.format.schema: additionalProperties must be false."
        # Not refused, but the model could then write only {}.
        if node.get("type") == "object" and not node.get("properties"):
            yield "output_config.format.schema: an object has no properties."
        if bound := node.keys() & {"minimum", "maximum", "exclusiveMinimum", "maxItems"}:
            yield f"output_config.format.schema: {bound} is not supported."


def _responses(request, body, like):
    if "reasoning" in body and request.model.startswith("gpt-4"):
        yield "Unsupported parameter: 'reasoning.effort' is not supported with this model."
    if "temperature" in body and body.get("reasoning", {}).get("effort", "none") != "none":
        yield "Unsupported parameter: 'temperature' is not supported with this model."
    if request.schema:
        yield from _openai_schema(request.schema, body["text"]["format"].get("strict"))


def _openai_schema(schema, strict):
    if schema.get("type") != "object":
        yield "Invalid schema for response_format: the root must be an object."
    for node in _nodes(schema) if strict else ():
        if "properties" in node and set(node.get("required", ())) != set(node["properties"]):
            yield "Invalid schema for response_format: 'required' must list every property."


def _chat(request, body, like):
    tools, form = body.get("tools"), body.get("response_format", {}).get("type")
    reasoning = re.match(r"gpt-(5\.[6-9]|6)", request.model)
    if reasoning and tools and body.get("reasoning_effort") != "none":
        yield "Function tools with reasoning are not supported here. Use /v1/responses."
    if reasoning and like == "openai" and "max_tokens" in body:
        yield "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'."
    if tools and form and like in ("mistral", "groq", "google"):
        yield "A response format cannot be combined with tools."
    if tools and like == "ollama":
        yield f"{request.model} does not support tools"
    if "max_completion_tokens" in body and like == "mistral":
        yield "max_completion_tokens: Extra inputs are not permitted"
    no_schema = like in ("deepseek", "glm", "qwen") or (like, request.model[:5]) == (
        "groq",
        "llama",
    )
    if form == "json_schema" and no_schema:
        yield "This response_format type is unavailable for this model."
    if form == "json_object" and "json" not in request.text.lower():
        yield "'messages' must contain the word 'json' to use a response_format of 'json_object'."
    if body.get("tool_choice", "auto") not in ("auto", "none") and like in ("minimax", "kimi"):
        yield "tool_choice must be auto or none."


def _gemini(request, body, like):
    if body.get("tools") and request.schema and not request.model.startswith("gemini-3"):
        yield "Function calling with a response mime type of 'application/json' is unsupported."


def _nodes(node):
    if isinstance(node, dict):
        yield node
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _nodes(child)


_REFUSALS = {"messages": _claude, "responses": _responses, "chat": _chat, "gemini": _gemini}
