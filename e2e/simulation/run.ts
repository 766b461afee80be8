// Runs the simulation on all cores. checks/check-list.ts says what it checks, and what it leaves out.
// npm run simulate -- [--histories N] [--from SEED] | --seed N | --sabotage [NAME]
import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs, promisify } from "node:util";
import { build } from "esbuild";
import pLimit from "p-limit";
import { type Sabotage, SABOTAGES, sabotaged, sceneFor } from "./sabotages";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    histories: { type: "string", default: "2000" },
    from: { type: "string", default: "1" },
    seed: { type: "string" },
    sabotage: { type: "boolean" },
  },
});

const ROOT = path.join(import.meta.dirname, "../..");
const MOST_SEEDS_A_PROCESS = 2000;
const fewAtOnce = pLimit(os.availableParallelism());
// `npm test` runs this beside the specs, which have deadlines. At low priority it takes only the time that they leave.
os.setPriority(os.constants.priority.PRIORITY_LOW);
const onEachCore = <Item, Result>(items: Item[], work: (item: Item) => Promise<Result>) =>
  Promise.all(items.map((item) => fewAtOnce(work, item)));
const folder = fs.mkdtempSync(path.join(ROOT, "node_modules/.simulation-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));

/**
 * Bundles worker.ts, with the sabotage if one is given, and returns a function that runs it. A bundle runs much faster
 * than files that are compiled on import.
 */
async function bundle(sabotage?: Sabotage) {
  const outfile = path.join(fs.mkdtempSync(`${folder}/`), "worker.mjs");
  await build({
    entryPoints: [path.join(import.meta.dirname, "worker.ts")],
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    logLevel: "error",
    external: ["libsql", "undici", "socks"],
    plugins: [
      {
        name: "sabotage",
        setup: (plugin) =>
          plugin.onLoad({ filter: /\/lib\/.*\.ts$/ }, (file) => {
            const name = path.relative(ROOT, file.path);
            return sabotage?.edits.some(([edited]) => edited === name)
              ? { loader: "ts", contents: sabotaged(sabotage, name) }
              : undefined;
          }),
      },
    ],
  });
  // Nearly all that a history makes is garbage at once, so more room for new objects means far fewer collections.
  // Inlining costs more to compile than it saves in a run of this length.
  const command = ["--max-semi-space-size=64", "--single-threaded-gc", "--no-turbo-inlining", outfile];
  return async (...args: (string | number)[]) =>
    (await promisify(execFile)(process.execPath, [...command, ...args.map(String)], { maxBuffer: Infinity })).stdout;
}

const failuresIn = (output: string) =>
  output.split("\n").flatMap((line): { seed: number; failure: string }[] => (line ? [JSON.parse(line)] : []));

const [first, count] = [Number(values.from), Number(values.histories)];
const chosen = SABOTAGES.filter(({ name }) => positionals.length === 0 || positionals.includes(name));

if (values.seed) {
  const run = await bundle(values.sabotage ? chosen[0] : undefined);
  process.stdout.write(await run(values.seed, 1, "--tell"));
} else if (values.sabotage) {
  const runUnbroken = await bundle();
  await onEachCore(chosen, async (sabotage) => {
    const run = await bundle(sabotage);
    // A history that fails without the sabotage too proves nothing.
    async function firstCatch(from: number, ...only: string[]) {
      const [found] = failuresIn(
        await run(from, first + count - from, "--first", `--theme=${sabotage.theme}`, ...only),
      );
      return found && (await runUnbroken(found.seed, 1)) ? firstCatch(found.seed + 1, ...only) : found;
    }
    const scene = sceneFor(sabotage);
    const found = (scene && (await firstCatch(first, `--scene=${scene}`))) || (await firstCatch(first));
    console.log(
      `${sabotage.name}: ${found ? `caught at seed ${found.seed}. ${found.failure.split("\n")[0]}` : "NOT CAUGHT"}`,
    );
    if (!found) process.exitCode = 1;
  });
} else {
  const run = await bundle();
  // Use as few processes as possible: each spends as long on JIT compilation as on 300 histories.
  const share = Math.min(MOST_SEEDS_A_PROCESS, Math.ceil(count / fewAtOnce.concurrency));
  const starts = Array.from({ length: Math.ceil(count / share) }, (_, at) => first + at * share);
  const failed = await onEachCore(starts, async (start) => {
    const found = failuresIn(await run(start, Math.min(share, first + count - start)));
    for (const { seed, failure } of found) console.log(`npm run simulate -- --seed ${seed}  # ${failure}`);
    return found.length;
  });
  const failures = failed.reduce((sum, some) => sum + some);
  console.log(`Histories: ${count - failures} passed, ${failures} failed`);
  if (failures > 0) process.exitCode = 1;
}
