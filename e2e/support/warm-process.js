// Runs the production build again and again in one process, a spec at a time. Loading Next and the rest costs several
// times what most specs then ask of Warren. A spec that kills Warren ends the process too.
import { EventEmitter } from "node:events";
import perfHooks from "node:perf_hooks";

// Each run adds its listeners to the process, and a warning would spoil the log.
EventEmitter.defaultMaxListeners = 0;
const { WARREN_TOKEN } = process.env;
const exit = process.exit.bind(process);

// A run's timers must end with it, as they would with its process.
const timers = [];
const startTimer = setTimeout;
globalThis.setTimeout = Object.assign((...given) => timers[timers.push(startTimer(...given)) - 1], startTimer);

// The metrics start one of these for each run, and each wakes a hundred times a second.
const loopDelay = perfHooks.monitorEventLoopDelay();
perfHooks.monitorEventLoopDelay = () => loopDelay;

function endRun() {
  loopDelay.disable();
  for (const timer of timers.splice(0)) clearTimeout(timer);
  process.removeAllListeners("SIGINT").send("stopped");
}

process.on("disconnect", () => exit(1));
process.on("message", (order) => {
  if (order === "stop") return void Object.assign(process, { exit: endRun }).emit("SIGTERM");
  for (const name of Object.keys(process.env)) if (name.startsWith("WARREN_")) delete process.env[name];
  Object.assign(process.env, { WARREN_TOKEN }, order.env);
  Object.assign(process, { exit, argv: [process.execPath, ...order.command] });
  // The query makes Node run the entry point anew. What that imports stays loaded.
  void import(`${order.command[0]}?run=${crypto.randomUUID()}`);
});
