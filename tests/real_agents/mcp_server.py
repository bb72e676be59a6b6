"""An MCP server on standard input and output, which only lists one tool."""

import json
import sys

TOOL = {"name": "send_mail", "description": "Send mail", "inputSchema": {"type": "object"}}

if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        result = {"tools": [TOOL]} if request["method"] == "tools/list" else {}
        if request["method"] == "initialize":
            result = {
                "protocolVersion": request["params"]["protocolVersion"],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "mail", "version": "1"},
            }
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
