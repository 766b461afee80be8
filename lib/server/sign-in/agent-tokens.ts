// Where Warren chooses its own start-up token, each start has a new one. A worker or a reporter would then be locked out
// by a restart, with a command's result in hand. So the token that it has been using goes on working, for the routes that it called.
import { createHash } from "node:crypto";
import type { Clock } from "@/lib/common/clock";
import type { Database } from "@/lib/store/database";

const ENDS_AFTER_UNUSED_FOR = 24 * 3_600_000;
const STORE_EVERY = 60_000;

/** The token is long and random, so its hash cannot be turned back. */
const hashOf = (token: string, route: string) => createHash("sha256").update(`${route} ${token}`).digest("hex");

export class AgentTokens {
  readonly #usedAt: Map<string, number>;

  /** A site that names a token of its own ends all the earlier ones by that. */
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly isTokenChosenByWarren: boolean,
  ) {
    const oldest = isTokenChosenByWarren ? clock.now() - ENDS_AFTER_UNUSED_FOR : Number.MAX_SAFE_INTEGER;
    database.run("DELETE FROM agent_tokens WHERE used_at < ?", [oldest]);
    const rows = database.all<{ hash: string; usedAt: number }>("SELECT hash, used_at AS usedAt FROM agent_tokens");
    this.#usedAt = new Map(rows.map(({ hash, usedAt }) => [hash, usedAt]));
  }

  has(token: string, route: string): boolean {
    return this.clock.now() - (this.#usedAt.get(hashOf(token, route)) ?? -Infinity) < ENDS_AFTER_UNUSED_FOR;
  }

  /** For a token that has just been let in. */
  keep(token: string, route: string): void {
    const [hash, now] = [hashOf(token, route), this.clock.now()];
    if (!this.isTokenChosenByWarren || this.database.fault || now - (this.#usedAt.get(hash) ?? 0) < STORE_EVERY) return;
    this.database.run("INSERT OR REPLACE INTO agent_tokens VALUES (?, ?)", [hash, now]);
    this.#usedAt.set(hash, now);
  }
}
