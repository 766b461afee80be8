// Applies the event stream's messages to React Query's cache. The first part of a query's key says how it is kept
// current. ["pushed", name] is written here, straight from the messages. ["fetched", ...] is read from a route, and
// refetched after every snapshot. If its second part is "fleet", "activity" or "jobs", or "rabbit" and a name, it is
// also refetched when that changes.
import type { QueryClient } from "@tanstack/react-query";
import type { FleetRow, Overview } from "@/lib/server/live/messages";
import { type Heard, SILENT_AFTER } from "./own-stream";
import { withDelta } from "./with-delta";

/**
 * `lostSince` is null while the stream works. Once it is lost or silent, it is when this tab last heard from Warren.
 */
export type Pushed = { rows: FleetRow[]; overview: Overview; lostSince: string | null; signedOut: boolean };

const REFETCH_AT_MOST_EVERY = 300;

const withoutPowerOff = (row: FleetRow) => (row.powerOff ? { ...row, powerOff: null } : row);

export class LiveCache {
  #heardAt = Date.now();
  /**
   * False until a snapshot arrives, and again once the stream breaks. Deltas are ignored then, since some have been
   * missed.
   */
  #synced = false;
  readonly #refetching = new Map<string, { again: boolean }>();

  constructor(
    private readonly client: QueryClient,
    private pushed: Pushed,
    private readonly onDenied?: () => void,
  ) {
    this.#push(pushed);
  }

  /** A snapshot for another tab that joins the shared stream. Null if this tab's own copy is not current. */
  current(): Heard | null {
    const { rows, overview, lostSince } = this.pushed;
    return lostSince || !this.#synced ? null : { type: "snapshot", rows, overview };
  }

  hear(heard: Heard): void {
    if (heard.type === "denied") return this.#deny(heard.signedOut);
    if (heard.type === "lost") return this.#lose();
    if (heard.type === "snapshot") {
      this.#synced = true;
      this.#push({ rows: heard.rows, overview: heard.overview, lostSince: null, signedOut: false });
      this.#refetch("fetched");
    }
    if (!this.#synced) return;
    this.#heardAt = Date.now();
    if (this.pushed.lostSince) this.#push({ lostSince: null });
    if (heard.type === "overview") this.#push({ overview: heard.overview });
    if (heard.type === "activity" || heard.type === "jobs") this.#refetch("fetched", heard.type);
    if (heard.type !== "delta") return;
    this.#push({ rows: withDelta(this.pushed.rows, heard) });
    this.#refetch("fetched", "fleet");
    const shown = this.client.getQueryCache().findAll({ queryKey: ["fetched", "rabbit"] });
    for (const name of shown.map(({ queryKey }) => String(queryKey[2]))) {
      if (heard.touched.includes(name) || heard.removed.includes(name)) this.#refetch("fetched", "rabbit", name);
    }
  }

  /**
   * Marks the view as stale after too long a silence. It compares clock times, since timers stop while a laptop sleeps,
   * and so it notices at once on waking.
   */
  checkSilence(): void {
    if (Date.now() - this.#heardAt > SILENT_AFTER && !this.pushed.lostSince) {
      this.#push({ lostSince: new Date(this.#heardAt).toISOString() });
    }
  }

  /**
   * The sign-in or the right to view has ended. Reloading leads to the sign-in page, but would lose what was typed into
   * an open dialog. So with a dialog open this only sets `signedOut`, and the reload follows at the stream's first
   * retry after the dialog closes.
   */
  #deny(signedOut: boolean): void {
    if (this.onDenied) {
      this.#push({ signedOut: true });
      this.onDenied();
    } else if (signedOut && document.querySelector("dialog[open]")) this.#push({ signedOut });
    else location.reload();
  }

  #lose(): void {
    this.#synced = false;
    this.#push({ lostSince: new Date(this.#heardAt).toISOString() });
  }

  #push(changes: Partial<Pushed>): void {
    this.pushed = { ...this.pushed, ...changes };
    // A Warren that cannot be reached cannot take back "Safe to power off", so the tab hides it. `this.pushed` keeps
    // it, since a stream that was only silent resumes without a new snapshot.
    const { rows, lostSince } = this.pushed;
    const shown = { ...changes, rows: lostSince ? rows.map(withoutPowerOff) : rows };
    for (const [name, value] of Object.entries(shown)) this.client.setQueryData(["pushed", name], value);
  }

  /**
   * Refetches the queries under this key. However fast changes come, only one refetch runs at a time, and one always
   * follows the last change.
   */
  #refetch(...queryKey: string[]): void {
    const id = queryKey.join();
    const running = this.#refetching.get(id);
    if (running) {
      running.again = true;
      return;
    }
    // A request that is already under way is not restarted, and its reply may predate this change. So fetch again after
    // it.
    const state = { again: this.client.isFetching({ queryKey }) > 0 };
    this.#refetching.set(id, state);
    const pause = new Promise((resolve) => setTimeout(resolve, REFETCH_AT_MOST_EVERY));
    void Promise.all([this.client.invalidateQueries({ queryKey }, { cancelRefetch: false }), pause]).then(() => {
      this.#refetching.delete(id);
      if (state.again) this.#refetch(...queryKey);
    });
  }
}
