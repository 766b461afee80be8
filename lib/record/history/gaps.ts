// The times in which Warren was not watching. The table always ends with an open gap that begins at Warren's last sign
// of life, so a kill leaves the truth behind with nothing more to write.
import type { Period } from "@/lib/model/outages/outages";
import type { Database } from "@/lib/store/database";

/** The first gap reaches back this far, which is as far as a date can. */
export const EVER = -8.64e15;

/** A sign of life this late means that the process slept, or that the record could not be written. */
export const SILENCE = 60_000;

type State = { closed: Period[]; lastSeen: number; watching: boolean };

export class Gaps {
  /** A map of one, so that a failed transaction can put it back. */
  readonly #state = new Map<"state", State>();

  constructor(
    private readonly database: Database,
    /** The gaps have changed from this time on. */
    private readonly onChange: (since: number) => void,
  ) {
    this.load();
  }

  load(): void {
    const sql = "SELECT from_at AS since, to_at AS until FROM gaps ORDER BY from_at";
    const rows = this.database.all<{ since: number; until: number | null }>(sql);
    const closed = rows.flatMap(({ since, until }) => (until === null ? [] : { since, until }));
    this.#set({ closed, lastSeen: rows.find(({ until }) => until === null)?.since ?? EVER });
  }

  get state(): Readonly<State> {
    return this.#state.get("state") ?? { closed: [], lastSeen: EVER, watching: false };
  }

  /** Oldest first. The last one lasts until Infinity while Warren is not watching. */
  all(): Period[] {
    const { closed, lastSeen, watching } = this.state;
    return watching ? closed : [...closed, { since: lastSeen, until: Infinity }];
  }

  /** Warren has a live view at this time, which ends any gap. */
  watch(now: number): void {
    const { closed, lastSeen, watching } = this.state;
    const endsGap = (!watching || now - lastSeen > SILENCE) && now > lastSeen;
    if (endsGap) this.database.run("INSERT INTO gaps VALUES (?, ?)", [lastSeen, now]);
    this.#moveOpenGap(Math.max(now, lastSeen));
    this.#set({ watching: true, closed: endsGap ? [...closed, { since: lastSeen, until: now }] : closed });
    if (endsGap || !watching) this.onChange(lastSeen);
  }

  loseSight(since: number): void {
    if (!this.state.watching) return;
    const from = Math.max(since, this.state.closed.at(-1)?.until ?? EVER);
    this.#moveOpenGap(from);
    this.#set({ watching: false });
    this.onChange(from);
  }

  #moveOpenGap(lastSeen: number): void {
    if (lastSeen === this.state.lastSeen) return;
    if (this.state.lastSeen === EVER) this.database.run("INSERT INTO gaps VALUES (?, NULL)", [lastSeen]);
    else this.database.run("UPDATE gaps SET from_at = ? WHERE to_at IS NULL", [lastSeen]);
    this.#set({ lastSeen });
  }

  #set(changes: Partial<State>): void {
    this.database.mirror(this.#state, "state", { ...this.state, ...changes });
  }
}
