import { type Message, PING_EVERY } from "@/lib/server/live/messages";

/** "lost" says that the stream has broken. "denied" says that the sign-in, or the right to look, has ended. */
export type Heard = Message | { type: "lost" } | { type: "denied"; signedOut: boolean };

export const SILENT_AFTER = 2.5 * PING_EVERY;
export const CHECK_EVERY = 500;

/** Keeps an event stream open until the signal aborts. Every reconnection starts with a snapshot. */
export function openStream(hear: (heard: Heard) => void, signal: AbortSignal): void {
  let source: EventSource | undefined;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let failures = 0;
  // By the clock, which runs on while a laptop sleeps, and from when a ping was sent: a slow link delivers old news.
  let trustedUntil = Infinity;
  const watchdog = setInterval(() => Date.now() > trustedUntil && recover(), CHECK_EVERY);

  function connect() {
    const opened = Date.now();
    trustedUntil = opened + SILENT_AFTER;
    source = new EventSource("/api/v1/stream");
    source.addEventListener("error", recover);
    source.addEventListener("message", ({ data }: MessageEvent<string>) => {
      if (Date.now() > trustedUntil) return recover();
      const message = JSON.parse(data) as Message;
      if (message.type === "ping") {
        failures = 0;
        trustedUntil = opened + message.age + SILENT_AFTER;
      }
      hear(message);
    });
  }

  function recover() {
    source?.close();
    trustedUntil = Infinity;
    retry = setTimeout(connect, Math.min(5000, 250 * 2 ** failures++));
    hear({ type: "lost" });
    // An event source does not tell why it failed.
    void fetch("/api/v1/overview", { signal: AbortSignal.timeout(SILENT_AFTER) }).then(
      ({ status }) => (status === 401 || status === 403) && hear({ type: "denied", signedOut: status === 401 }),
      () => undefined,
    );
  }

  connect();
  signal.addEventListener("abort", () => {
    clearInterval(watchdog);
    clearTimeout(retry);
    source?.close();
  });
}
