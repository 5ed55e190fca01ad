// An editor, as far as an ACP adapter can tell. It allows each tool, and prints the agent's answer.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const adapter = spawn(process.argv[2], { stdio: ["pipe", "pipe", "inherit"] });
const send = (message) => adapter.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const prompt = [{ type: "text", text: "<run>echo made-$((6 * 7)) | tee made.txt</run>" }];

send({ id: 1, method: "initialize", params: { protocolVersion: 1, clientCapabilities: {} } });
for await (const line of createInterface(adapter.stdout)) {
  const { id, method, params, result, error } = JSON.parse(line);
  if (error) throw new Error(JSON.stringify(error));
  if (method === "session/request_permission") {
    const { optionId } = params.options.find((option) => option.kind === "allow_once");
    send({ id, result: { outcome: { outcome: "selected", optionId } } });
  } else if (params?.update?.sessionUpdate === "agent_message_chunk") {
    process.stdout.write(params.update.content.text);
  } else if (!method && id === 1) {
    send({ id: 2, method: "session/new", params: { cwd: process.cwd(), mcpServers: [] } });
  } else if (!method && id === 2) {
    send({ id: 3, method: "session/prompt", params: { sessionId: result.sessionId, prompt } });
  } else if (!method && id === 3) {
    adapter.stdin.end();
  }
}
