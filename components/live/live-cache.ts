// Applies the stream's messages to React Query's cache.
import type { QueryClient } from "@tanstack/react-query";
import type { FleetRow, Overview } from "@/lib/server/live/messages";
import { type Heard, SILENT_AFTER } from "./own-stream";
import { withDelta } from "./with-delta";

/** `lostSince` is when this tab last heard from Warren, once that is too long ago. */
export type Pushed = { rows: FleetRow[]; overview: Overview; lostSince: string | null; signedOut: boolean };

const REFETCH_AT_MOST_EVERY = 300;

const withoutPowerOff = (row: FleetRow) => (row.powerOff ? { ...row, powerOff: null } : row);

export class LiveCache {
  #heardAt = Date.now();
  /** Deltas mean nothing to a tab that has missed some. */
  #synced = false;
  readonly #refetching = new Map<string, { again: boolean }>();

  constructor(
    private readonly client: QueryClient,
    private pushed: Pushed,
    private readonly onDenied?: () => void,
  ) {
    this.#push(pushed);
  }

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

  /** Timers stop while a laptop sleeps and the clock does not, so this notices at once on waking. */
  checkSilence(): void {
    if (Date.now() - this.#heardAt > SILENT_AFTER && !this.pushed.lostSince) {
      this.#push({ lostSince: new Date(this.#heardAt).toISOString() });
    }
  }

  /** A reload leads to the sign-in. Someone in a dialog is told first, and the stream's next try follows them out. */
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
    // A Warren that is out of reach cannot take back "Safe to power off", so the tab does. Its own copy stays whole, as
    // a stream that was only silent goes on with no new snapshot.
    const { rows, lostSince } = this.pushed;
    const shown = { ...changes, rows: lostSince ? rows.map(withoutPowerOff) : rows };
    for (const [name, value] of Object.entries(shown)) this.client.setQueryData(["pushed", name], value);
  }

  /** One request at a time however fast changes come, and always one after the last change. */
  #refetch(...queryKey: string[]): void {
    const id = queryKey.join();
    const running = this.#refetching.get(id);
    if (running) return void (running.again = true);
    // A first load that is under way cannot be restarted, and may have been read before this change.
    const state = { again: this.client.isFetching({ queryKey }) > 0 };
    this.#refetching.set(id, state);
    const rest = new Promise((resolve) => setTimeout(resolve, REFETCH_AT_MOST_EVERY));
    void Promise.all([this.client.invalidateQueries({ queryKey }, { cancelRefetch: false }), rest]).then(() => {
      this.#refetching.delete(id);
      if (state.again) this.#refetch(...queryKey);
    });
  }
}
