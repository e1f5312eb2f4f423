// A whole debugging run, through the protocol's reference client.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { DebugClient } from "@vscode/debugadapter-testsupport";
import { BINARY, PATIENCE, cafe } from "./support.mjs";

test("stepping back finds the bug of the debugging tutorial", async (test) => {
  const program = cafe(test);
  const client = new DebugClient(BINARY, "dap", "tertulia");
  client.defaultTimeout = PATIENCE;
  await client.start();
  test.after(() => client.stop());
  let printed = "";
  client.on("output", ({ body }) => (printed += body.category === "stdout" ? body.output : ""));

  /** Sends a request, and gives the frames at the stop that follows. */
  async function stopAfter(command, threadId) {
    const [{ body }] = await Promise.all([
      client.waitForEvent("stopped"),
      client.customRequest(command, { threadId }),
    ]);
    const { stackFrames } = (await client.stackTraceRequest({ threadId: body.threadId })).body;
    return { ...body, frames: stackFrames, line: stackFrames[0].line };
  }
  async function variables(frame, scope) {
    const { scopes } = (await client.scopesRequest({ frameId: frame.id })).body;
    const { body } = await client.variablesRequest(scopes.find((it) => it.name === scope));
    return body.variables.map((it) => `${it.name} = ${it.value}`);
  }

  assert.ok((await client.initializeRequest()).body.supportsStepBack);
  await client.launchRequest({ program, seed: 0 });
  const source = { path: join(program, "waiter.asl") };
  await client.setBreakpointsRequest({ source, breakpoints: [{ line: 16 }] });
  let stop = await stopAfter("configurationDone");
  const waiter = stop.threadId;
  const { threads } = (await client.threadsRequest()).body;
  assert.equal(threads.find((it) => it.id === waiter).name, "waiter");
  assert.deepEqual(
    [stop.reason, stop.line, stop.frames[0].source.path],
    ["breakpoint", 16, source.path],
  );
  assert.deepEqual(await variables(stop.frames[0], "Bindings"), ["Drink = tea", "N = -1"]);

  for (const line of [8, 7, 14, 6]) {
    stop = await stopAfter("stepBack", waiter);
    assert.equal(stop.line, line);
  }
  assert.equal(stop.frames[0].name, "+!order(tea)[source(guest1)]");
  assert.equal(stop.frames.filter((it) => it.name === "+!brew(tea)").length, 2);
  assert.deepEqual(await variables(stop.frames[0], "Beliefs"), [
    "stock/2 = stock(tea,2)[source(self)]",
  ]);
  const why = { expression: ":why available(tea)", context: "repl", frameId: stop.frames[0].id };
  assert.match((await client.evaluateRequest(why)).body.result, /2 > 0 holds/);

  assert.equal((await stopAfter("stepIn", waiter)).line, 14);
  assert.equal((await stopAfter("stepOut", waiter)).line, 7);
  assert.equal((await stopAfter("next", waiter)).line, 8);
  const breakpoints = [{ line: 6, condition: "Guest == guest3" }];
  await client.setBreakpointsRequest({ source, breakpoints });
  stop = await stopAfter("reverseContinue", waiter);
  assert.equal(stop.frames[0].name, "+!order(tea)[source(guest3)]");

  await Promise.all([
    client.waitForEvent("terminated"),
    client.continueRequest({ threadId: waiter }),
  ]);
  assert.equal(printed.split("thanks for the tea").length, 4);
  assert.equal(printed.split("we owe the kitchen").length, 2);
});
