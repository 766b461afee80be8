// Runs the production build again and again in one process, a spec at a time. Loading Next and the rest costs several
// times what most specs then ask of Warren. A spec that kills Warren ends the process too.
//
// Warren leaves it to the end of its process to clear its timers and close its connections. Here the process lives on,
// so this file notes what each run starts, and ends it.
import { subscribe } from "node:diagnostics_channel";
import { EventEmitter } from "node:events";
import perfHooks from "node:perf_hooks";
import { setFlagsFromString } from "node:v8";
import "../cluster/quick-tls.js";

// Each run adds its listeners to the process, and a warning would spoil the log.
EventEmitter.defaultMaxListeners = 0;
const { WARREN_TOKEN } = process.env;
const exit = process.exit.bind(process);

/** A function for each thing that the current run has started, which ends that thing. */
const endings = [];

const startTimer = setTimeout;
globalThis.setTimeout = Object.assign((...given) => {
  const timer = startTimer(...given);
  endings.push(() => clearTimeout(timer));
  return timer;
}, startTimer);

subscribe("undici:client:connected", ({ socket }) => endings.push(() => socket.destroy()));

// Warren's metrics observe garbage collection, and an observer keeps its whole run in memory.
perfHooks.PerformanceObserver = class extends perfHooks.PerformanceObserver {
  observe(options) {
    endings.push(() => this.disconnect());
    super.observe(options);
  }
};

// They also measure the event loop's delay, by default with a timer that wakes a hundred times a second.
const loopDelay = perfHooks.monitorEventLoopDelay({ resolution: 500 });
perfHooks.monitorEventLoopDelay = () => loopDelay;

function endRun() {
  loopDelay.disable();
  for (const end of endings.splice(0)) end();
  process.removeAllListeners("SIGINT").send("stopped");
}

async function startRun({ command, env }) {
  for (const name of Object.keys(process.env)) if (name.startsWith("WARREN_")) delete process.env[name];
  Object.assign(process.env, { WARREN_TOKEN }, env);
  Object.assign(process, { exit, argv: [process.execPath, ...command] });
  // The query makes Node run the entry point anew. What that imports stays loaded.
  await import(`${command[0]}?run=${crypto.randomUUID()}`);
  // Warren has V8 collect garbage early, to save memory. The specs are short of processor time, and not of memory.
  setFlagsFromString("--heap-growing-percent=300");
}

/** Warren shuts down as it does on SIGTERM, but its call of `process.exit` ends only the run. */
function stopRun() {
  Object.assign(process, { exit: endRun }).emit("SIGTERM");
}

process.on("disconnect", () => exit(1));
process.on("message", (order) => (order === "stop" ? stopRun() : void startRun(order)));
