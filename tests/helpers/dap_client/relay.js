// Lets a Python test drive VS Code's test client: a request on each line in, a message on each line out.
const readline = require("node:readline");
const { DebugClient } = require("@vscode/debugadapter-testsupport");

const client = new DebugClient(process.argv[2], "dap", "scrubjay");
const dispatch = client.dispatch.bind(client);
client.dispatch = (body) => {
  console.log(body);
  dispatch(body);
};

client.start().then(async () => {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const [command, args] = JSON.parse(line);
    if (command === "hitBreakpoint") {
      const outcome = await client.hitBreakpoint(...args).then(() => "", String);
      console.log(JSON.stringify({ type: "scenario", problem: outcome }));
    } else {
      client.send(command, args).catch(() => {});
    }
  }
  await client.stop();
});
client.defaultTimeout = 120000;
