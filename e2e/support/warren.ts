// A Warren process from the production build, and a script's view of it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import type { Ask } from "@/lib/maintenance/ask";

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

type Terms = Omit<Ask, "action" | "targets">;

export interface Reply {
  status: number;
  body: ReturnType<typeof JSON.parse>;
}

/** The settings of whoever runs the tests must never point a test at their own cluster. */
function cleanEnvironment() {
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^(WARREN_|KUBECONFIG$|KUBERNETES_|(HTTPS?|NO)_PROXY$)/i.test(name),
  );
  return { ...Object.fromEntries(kept), HOME: "/nonexistent", NODE_ENV: process.env.NODE_ENV, WARREN_TOKEN: TOKEN };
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

  constructor(readonly launch: Launch) {
    const [program = "", ...args] = launch.command ?? [process.execPath, PROGRAM];
    this.child = spawn(program, [...args, ...launch.flags], {
      cwd: launch.cwd,
      uid: launch.uid,
      gid: launch.uid,
      env: { ...cleanEnvironment(), ...launch.env },
    });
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

  async stop(signal: NodeJS.Signals = "SIGTERM") {
    this.child.kill(signal);
    return this.exited;
  }

  /** The JSON API as the holder of a token. Null sends none. */
  as(token: string | null) {
    return new Script(() => this.url, token);
  }

  get api() {
    return this.as(TOKEN);
  }
}

export class Script {
  constructor(
    private readonly url: () => string,
    private readonly token: string | null,
  ) {}

  fetch(route: string, init: Omit<RequestInit, "headers"> & { headers?: Record<string, string> } = {}) {
    const authorization: Record<string, string> = this.token ? { authorization: `Bearer ${this.token}` } : {};
    return fetch(this.url() + route, { redirect: "manual", ...init, headers: { ...authorization, ...init.headers } });
  }

  async send(method: string, route: string, body?: unknown): Promise<Reply> {
    const response = await this.fetch(`/api/v1${route}`, { method, body: JSON.stringify(body) });
    return { status: response.status, body: await response.json() };
  }

  async #must(status: number, method: string, route: string, body?: unknown) {
    const reply = await this.send(method, route, body);
    if (reply.status !== status)
      throw new Error(`${method} ${route} gave ${reply.status}: ${JSON.stringify(reply.body)}`);
    return reply.body;
  }

  get(route: string) {
    return this.#must(200, "GET", route);
  }

  post(route: string, body: unknown = {}) {
    return this.#must(200, "POST", route, body);
  }

  rabbit(name: string) {
    return this.get(`/rabbits/${name}`);
  }

  plan(action: string, targets: string, options: Terms = {}) {
    return this.post("/plans", { action, targets, ...options });
  }

  /** Gives all that the plan asks for, unless `given` says otherwise. */
  confirm(plan: Reply["body"], given: object = {}) {
    const acknowledge = [...new Set(plan.rabbits.flatMap((step: Reply["body"]) => codesOf(step, "warning")))];
    const body = { planId: plan.id, reason: "a test", confirmation: plan.confirmation, acknowledge, ...given };
    return this.send("POST", "/operations", body);
  }

  /** Resolves to the operation's id. The watch can be a moment behind a test's own writes, so it previews again as a person would. */
  async start(action: string, targets: string, { reason = "a test", ...options }: Terms & { reason?: string } = {}) {
    let reply = await this.confirm(await this.plan(action, targets, options), { reason });
    for (let tries = 0; reply.body.plan && tries < 3; tries++) reply = await this.confirm(reply.body.plan, { reason });
    if (reply.status !== 202)
      throw new Error(`${action} ${targets} gave ${reply.status}: ${JSON.stringify(reply.body)}`);
    return reply.body.id as string;
  }

  operation(id: string) {
    return this.get(`/operations/${id}`);
  }

  /** Oldest first. */
  async audit(query = ""): Promise<Reply["body"][]> {
    return (await this.get(`/audit?limit=1000&${query}`)).entries.reverse();
  }
}

export const codesOf = (step: Reply["body"], level?: string): string[] =>
  step.findings
    .filter((finding: Reply["body"]) => !level || finding.level === level)
    .map(({ code }: Reply["body"]) => code);
