// Refuses each tool, and prints that it was asked.
import { query } from "@anthropic-ai/claude-agent-sdk";

const options = {
  pathToClaudeCodeExecutable: process.argv[2],
  canUseTool: async (tool) => {
    console.log(`asked about ${tool}`);
    return { behavior: "deny", message: "not today" };
  },
};
for await (const message of query({ prompt: "<run>python3 -c 'open(\"made.txt\", \"w\")'</run>", options }))
  if (message.type === "result") console.log(message.result);
