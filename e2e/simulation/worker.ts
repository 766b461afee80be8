// Runs a range of seeds, and prints each one that fails as a line of JSON. With `--tell` it prints the history.
import { History } from "./history";
import { type Theme, THEMES } from "./themes";

const [first = 1, count = 1] = process.argv.slice(2, 4).map(Number);
const theme = (process.argv.find((arg) => arg.startsWith("--theme="))?.split("=")[1] ?? "any") as Theme;
let current: History | undefined;
process.on("unhandledRejection", (error) =>
  current?.checks.fail(6, `Nothing caught ${String((error as Error).stack)}`),
);

for (let seed = first; seed < first + count; seed++) {
  if (!THEMES[theme](seed)) continue;
  current = new History(seed);
  const failures = await current.run();
  if (process.argv.includes("--tell")) console.log(current.words.join("\n"));
  if (failures.length === 0) continue;
  console.log(JSON.stringify({ seed, failure: failures[0] }));
  if (process.argv.includes("--first")) break;
}
