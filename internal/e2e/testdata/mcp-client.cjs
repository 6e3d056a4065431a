// Plays mcp-story.json with the official TypeScript SDK's client.
// Arguments: the heed binary, and each speaker's environment as JSON.
const assert = require("node:assert/strict");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function play(client, step) {
  const result = await client.callTool({ name: step.tool, arguments: step.args });
  const text = result.content[0].text;
  const shown = `${step.who} calls ${step.tool}:\n${text}`;
  assert.equal(result.isError ?? false, step.fails ?? false, shown);
  assert.ok(text.includes(step.says), shown);
  for (const [key, value] of Object.entries(step.want ?? {})) {
    assert.equal(result.structuredContent[key], value, shown);
  }
}

async function main(command, speakers) {
  const clients = {};
  try {
    for (const [who, env] of Object.entries(JSON.parse(speakers))) {
      clients[who] = new Client({ name: who, version: "1" });
      await clients[who].connect(new StdioClientTransport({ command, args: ["mcp"], env }));
    }
    const { tools } = await clients.builder.listTools();
    assert.equal(tools.find((tool) => tool.name === "gate").annotations.readOnlyHint, true);

    let waiting;
    for (const step of require("./mcp-story.json")) {
      const playing = play(clients[step.who], step);
      if (step.waits) {
        waiting = playing;
      } else {
        await Promise.all([playing, waiting]);
      }
    }
  } finally {
    await Promise.all(Object.values(clients).map((client) => client.close()));
  }
}

main(...process.argv.slice(2));
