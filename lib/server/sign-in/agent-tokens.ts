// Unless the site sets WARREN_TOKEN, Warren makes a new start-up token at each start. A restart would then lock out a
// worker or a reporter, perhaps with a command's result still to report. So a token that such a client has been using
// stays valid, but only for the routes that it called. Hashes of those tokens are kept in the record.
import { createHash } from "node:crypto";
import type { Clock } from "@/lib/common/clock";
import type { Database } from "@/lib/store/database";

const ENDS_AFTER_UNUSED_FOR = 24 * 3_600_000;
/** A token's last use is written at most this often. */
const STORE_EVERY = 60_000;

/** A fast hash with no salt is enough, because the token is long and random. */
const hashOf = (token: string, route: string) => createHash("sha256").update(`${route} ${token}`).digest("hex");

export class AgentTokens {
  readonly #usedAt: Map<string, number>;

  /** If the site sets its own token, all stored ones are deleted. Otherwise only the expired ones are. */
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

  /** Records the use of a token that has just been accepted on this route. */
  keep(token: string, route: string): void {
    const hash = hashOf(token, route);
    const now = this.clock.now();
    const wasJustStored = now - (this.#usedAt.get(hash) ?? 0) < STORE_EVERY;
    if (!this.isTokenChosenByWarren || this.database.fault || wasJustStored) return;
    this.database.run("INSERT OR REPLACE INTO agent_tokens VALUES (?, ?)", [hash, now]);
    this.#usedAt.set(hash, now);
  }
}
