// Warren's JSON API, as a script would use it.
import type { Ask } from "@/lib/maintenance/planning/ask";

type Terms = Omit<Ask, "action" | "targets">;

export interface Reply {
  status: number;
  body: ReturnType<typeof JSON.parse>;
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

  /** Gives a reason, types the confirmation and accepts every warning, unless `given` says otherwise. */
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

  /** The audit entries by id. The API lists them by time, in which the rabbits of a batch differ from run to run. */
  async audit(query = ""): Promise<Reply["body"][]> {
    return (await this.get(`/audit?limit=1000&${query}`)).entries.sort(
      (a: { id: number }, b: { id: number }) => a.id - b.id,
    );
  }
}

export const codesOf = (step: Reply["body"], level?: string): string[] =>
  step.findings
    .filter((finding: Reply["body"]) => !level || finding.level === level)
    .map(({ code }: Reply["body"]) => code);

export const questionIdsOf = (steps: Reply["body"][]): string[] =>
  steps.flatMap(({ questions }) => questions.map(({ id }: Reply["body"]) => id));
