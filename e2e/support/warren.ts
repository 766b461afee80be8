// Runs the production build, as a server or as the client, and keeps what it prints.
import { type ChildProcessWithoutNullStreams as Child, fork, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { Script } from "./script";

export const PROGRAM = path.join(import.meta.dirname, "../../dist/warren.js");
export const TOKEN = "the-start-up-token-of-the-tests";

export interface Launch {
  flags: string[];
  /** Undefined removes a variable. */
  env?: Record<string, string | undefined>;
  command?: string[];
  cwd?: string;
  uid?: number;
}

/** The settings of whoever runs the tests must never point a test at their own cluster. */
function cleanEnvironment() {
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^(WARREN_|KUBECONFIG$|KUBERNETES_|NODE_EXTRA_CA_CERTS$|(HTTPS?|NO)_PROXY$)/i.test(name),
  );
  return { ...Object.fromEntries(kept), HOME: "/nonexistent", NODE_ENV: process.env.NODE_ENV, WARREN_TOKEN: TOKEN };
}

const WARM_PROCESS = path.join(import.meta.dirname, "warm-process.js");
/** With these, V8 spends less of the processor on collecting garbage and on compiling. */
const THRIFTY_V8 = ["--max-semi-space-size=32", "--single-threaded-gc", "--no-turbo-inlining"];
/** Processes that have run a Warren, and wait for the next. They end with this one. */
const idle: Child[] = [];

function startProcess({ command = [process.execPath, PROGRAM], flags, cwd, uid, env }: Launch) {
  const [program = "", ...args] = command;
  return spawn(program, [...args, ...flags], { cwd, uid, gid: uid, env: { ...cleanEnvironment(), ...env } });
}

function startInWarmProcess({ flags, env }: Launch) {
  const child =
    idle.pop() ?? (fork(WARM_PROCESS, { env: cleanEnvironment(), execArgv: THRIFTY_V8, silent: true }) as Child);
  child.send({ command: [PROGRAM, ...flags], env });
  return child;
}

export class Warren {
  url = "";
  /** The printed link, with the token if Warren chose one. */
  link = "";
  stdout = "";
  stderr = "";
  readonly child;
  /** Resolves to the exit code. */
  readonly exited: Promise<number | null>;
  #stopping: Promise<unknown> | undefined;

  constructor(
    readonly launch: Launch,
    readonly warm = false,
  ) {
    this.child = warm ? startInWarmProcess(launch) : startProcess(launch);
    this.child.stdout.on("data", (chunk) => (this.stdout += chunk));
    this.child.stderr.on("data", (chunk) => (this.stderr += chunk));
    this.exited = once(this.child, "close").then(([code]) => code);
  }

  async listening() {
    const crashed = this.exited.then((code) => `Warren exited with ${code}:\n${this.stderr}`);
    while (!/^Open \S+.*\n/m.test(this.stdout)) {
      const news = await Promise.race([once(this.child.stdout, "data"), crashed]);
      if (typeof news === "string") throw new Error(news);
    }
    this.link = /^Open (\S+)/m.exec(this.stdout)?.[1] ?? "";
    // Behind a proxy the link is the public one.
    const port = this.launch.flags[this.launch.flags.lastIndexOf("--port") + 1];
    this.url = this.launch.flags.includes("--public-url") ? `http://127.0.0.1:${port}` : new URL(this.link).origin;
  }

  /** Ends the process, and resolves to its exit code. */
  kill(signal: NodeJS.Signals) {
    this.child.kill(signal);
    return this.exited;
  }

  /** Shuts Warren down in good order. A warm process stays, for the next one. */
  stop(): Promise<unknown> {
    return (this.#stopping ??= this.warm && !this.child.killed ? this.#endRun() : this.kill("SIGTERM"));
  }

  async #endRun() {
    const { child } = this;
    if (!child.connected) return;
    child.send("stop");
    await Promise.race([once(child, "message"), this.exited]);
    // Its last lines are in the pipes by now, and are read in this turn of the event loop.
    await setImmediate();
    for (const stream of [child.stdout, child.stderr]) stream.removeAllListeners("data");
    if (child.connected) idle.push(child.removeAllListeners());
  }

  /** The JSON API as the holder of a token. Null sends none. */
  as(token: string | null) {
    return new Script(() => this.url, token);
  }

  get api() {
    return this.as(TOKEN);
  }
}
