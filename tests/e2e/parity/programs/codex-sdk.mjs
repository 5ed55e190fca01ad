// The SDK passes the schema as a file in the host's temporary folder.
import { Codex } from "@openai/codex-sdk";

const codex = new Codex({ codexPathOverride: process.argv[2], baseUrl: `${process.env.ANTHROPIC_BASE_URL}/v1`,
  apiKey: process.env.OPENAI_API_KEY, config: { analytics: { enabled: false } } });
const thread = codex.startThread({ skipGitRepoCheck: true, sandboxMode: "danger-full-access" });
const turn = await thread.run("<run>echo made-$((6 * 7))</run>", { outputSchema: { type: "object" } });
console.log(turn.finalResponse.match(/made-42/)?.[0]);
