// The gaps: the times in which Warren was not watching the cluster. The table always ends with an open gap that begins
// at the latest heartbeat, and each heartbeat moves that start forward. So if the process is killed, the table is
// already right.
import type { Period } from "@/lib/model/outages/outages";
import type { Database } from "@/lib/store/database";

/** The earliest time that a Date can hold. The first gap begins here, and ends when Warren first ran. */
export const EVER = -8.64e15;

/**
 * A longer time between two heartbeats counts as a gap: the process was suspended, or the record could not be written.
 */
export const SILENCE = 60_000;

/** `closed` are the gaps that have ended, oldest first. `lastSeen` is the start of the open gap. */
type State = { closed: Period[]; lastSeen: number; watching: boolean };

export class Gaps {
  /** A map with one key, because `Database.mirror` can roll back only the items of a map. */
  readonly #state = new Map<"state", State>();

  constructor(
    private readonly database: Database,
    /** Called with the time from which the gaps have changed. */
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

  /** A heartbeat: Warren has a live view of the cluster at this time, which ends any gap. */
  watch(now: number): void {
    const { closed, lastSeen, watching } = this.state;
    const endsGap = (!watching || now - lastSeen > SILENCE) && now > lastSeen;
    if (endsGap) this.database.run("INSERT INTO gaps VALUES (?, ?)", [lastSeen, now]);
    this.#moveOpenGap(Math.max(now, lastSeen));
    this.#set({ watching: true, closed: endsGap ? [...closed, { since: lastSeen, until: now }] : closed });
    if (endsGap || !watching) this.onChange(lastSeen);
  }

  /** Begins a gap: the view has not been live since that time. */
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
