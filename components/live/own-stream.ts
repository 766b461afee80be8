import { type Message, PING_EVERY } from "@/lib/live/messages";

/** "lost" says that the stream has broken. "denied" says that the sign-in, or the right to look, has ended. */
export type Heard = Message | { type: "lost" } | { type: "denied" };

export const SILENT_AFTER = 2.5 * PING_EVERY;

/** Keeps an event stream open until the signal aborts. Every reconnection starts with a snapshot. */
export function openStream(hear: (heard: Heard) => void, signal: AbortSignal): void {
  let source: EventSource | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let failures = 0;

  function schedule(work: () => void, delay: number) {
    clearTimeout(timer);
    if (!signal.aborted) timer = setTimeout(work, delay);
  }

  function connect() {
    source = new EventSource("/api/v1/stream");
    schedule(recover, SILENT_AFTER);
    source.addEventListener("error", recover);
    source.addEventListener("message", ({ data }: MessageEvent<string>) => {
      failures = 0;
      schedule(recover, SILENT_AFTER);
      hear(JSON.parse(data) as Message);
    });
  }

  function recover() {
    source?.close();
    hear({ type: "lost" });
    schedule(connect, Math.min(5000, 250 * 2 ** failures++));
    // An event source does not tell why it failed.
    void fetch("/api/v1/overview", { signal: AbortSignal.timeout(SILENT_AFTER) }).then(
      ({ status }) => (status === 401 || status === 403) && hear({ type: "denied" }),
      () => undefined,
    );
  }

  connect();
  signal.addEventListener("abort", () => {
    clearTimeout(timer);
    source?.close();
  });
}
