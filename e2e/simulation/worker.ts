// The child process of run.ts. It runs a range of seeds, and prints a line of JSON for each that fails. With `--tell`
// it also prints each history in words.
import { parseArgs } from "node:util";
import { History } from "./history";
import { type Theme, THEMES } from "./themes";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    tell: { type: "boolean" },
    first: { type: "boolean" },
    theme: { type: "string", default: "any" },
    scene: { type: "string" },
  },
});
const [first = 1, count = 1] = positionals.map(Number);
let current: History | undefined;
process.on("unhandledRejection", (error) =>
  current?.checks.fail(6, `Nothing caught ${String((error as Error).stack)}`),
);

for (let seed = first; seed < first + count; seed++) {
  if (!THEMES[values.theme as Theme](seed)) continue;
  current = new History(seed);
  if (values.scene && current.director.scene?.title !== values.scene) continue;
  const failures = await current.run();
  if (values.tell) console.log(current.words.join("\n"));
  if (failures.length === 0) continue;
  console.log(JSON.stringify({ seed, failure: failures[0] }));
  if (values.first) break;
}
