import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

// Runs a program, and kills it when standard input closes. That happens when this process ends, even by SIGKILL, so no
// etcd or API server is left behind.
const DIE_WITH_PARENT = 'exec 3<&0; (read -r _ <&3; kill -9 $$ 2>/dev/null) & exec "$@"';

export type Program = ReturnType<typeof startProgram>;

/** For the specs, which are bound by the processor: Go spends less of it on one thread, with more room for garbage. */
export const THRIFTY_GO = { GOMAXPROCS: "1", GOGC: "600", GOMEMLIMIT: "1200MiB" };

export function startProgram(file: string, flags: Record<string, string | number | boolean>, logDir: string, env = {}) {
  const logFile = path.join(logDir, `${path.basename(file)}.log`);
  const log = fs.openSync(logFile, "a");
  const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
  const child = spawn("sh", ["-c", DIE_WITH_PARENT, "sh", file, ...args], {
    stdio: ["pipe", log, log],
    env: { ...process.env, ...env },
  });
  fs.closeSync(log);
  const exited = once(child, "exit");

  return {
    /** Rejects with the end of the log once the program has exited, to be raced against a wait for it. */
    async crash() {
      await exited;
      throw new Error(`${file} exited:\n${fs.readFileSync(logFile, "utf8").slice(-2000)}`);
    },
    setFrozen: (frozen: boolean) => void child.kill(frozen ? "SIGSTOP" : "SIGCONT"),
    async stop() {
      // On SIGTERM an API server waits up to a minute for its watches.
      child.kill("SIGKILL");
      await exited;
    },
  };
}

export async function freePorts(count: number) {
  const servers = Array.from({ length: count }, () => net.createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as net.AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** Polls until `check` resolves to something truthy. A rejection counts as not yet. */
export async function until(what: string, check: () => Promise<unknown>) {
  let cause: unknown;
  for (const deadline = Date.now() + 90_000; Date.now() < deadline; await sleep(50)) {
    try {
      if (await check()) return;
    } catch (error) {
      cause = error;
    }
  }
  throw new Error(`Gave up waiting for ${what}`, { cause });
}
