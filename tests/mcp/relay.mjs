// Starts the server that its arguments name, under the official SDK's client. It prints the server's tools, and then
// the result of the call on each line of its input.
import process from "node:process";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "tests", version: "1" });
const print = (value) => process.stdout.write(`${JSON.stringify(value)}\n`);

await client.connect(new StdioClientTransport({ command, args, env: process.env }));
await client.ping();
print((await client.listTools()).tools);
for await (const line of createInterface({ input: process.stdin })) {
  print(await client.callTool(JSON.parse(line), undefined, { timeout: 900_000 }));
}
await client.close();
