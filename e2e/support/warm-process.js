// Runs the production build again and again in one process, a spec at a time. Loading Next and the rest costs several
// times what most specs then ask of Warren. A signal from a spec still ends the process, so a restart is a real one.
import { EventEmitter } from "node:events";

// Each run adds its listeners to the process, and a warning would spoil the log.
EventEmitter.defaultMaxListeners = 0;
const exit = process.exit.bind(process);

// A run's timers must end with it, as they would with its process.
const timers = [];
const startTimer = setTimeout;
globalThis.setTimeout = Object.assign((...given) => timers[timers.push(startTimer(...given)) - 1], startTimer);

function endRun() {
  for (const timer of timers.splice(0)) clearTimeout(timer);
  process.removeAllListeners("SIGINT").send("stopped");
}

process.on("disconnect", () => exit(1));
process.on("message", (command) => {
  if (command === "stop") return void Object.assign(process, { exit: endRun }).emit("SIGTERM");
  Object.assign(process, { exit, argv: [process.execPath, ...command] });
  // The query makes Node run the entry point anew. What that imports stays loaded.
  void import(`${command[0]}?run=${crypto.randomUUID()}`);
});
