"""Bridges JSON lines to an IPython kernel. A request executes its `code`, or without one restarts the kernel."""

import json
import sys

from jupyter_client.manager import start_new_kernel


def execute_code(code):
    texts = []
    reply = client.execute_interactive(code, stop_on_error=False, output_hook=lambda message: texts.append(message["content"].get("text", "")))
    content = reply["content"]
    result = {"order": content["execution_count"], "text": "".join(texts)}
    if content["status"] == "error":
        result["error"] = {"name": content["ename"], "message": content["evalue"], "stack": "\n".join(content["traceback"])}
    return result


def stop_kernel():
    client.stop_channels()
    manager.shutdown_kernel(now=True)


manager, client = start_new_kernel()
for line in sys.stdin:
    request = json.loads(line)
    if "code" not in request:
        stop_kernel()
        manager, client = start_new_kernel()
    print(json.dumps(execute_code(request["code"]) if "code" in request else {}), flush=True)
stop_kernel()
