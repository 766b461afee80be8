import { type Message, PING_EVERY } from "@/lib/server/live/messages";

/**
 * A message from the server, or one of two that the tab makes itself: "lost" when the stream has broken, and "denied"
 * when the sign-in or the right to view has ended.
 */
export type Heard = Message | { type: "lost" } | { type: "denied"; signedOut: boolean };

export const SILENT_AFTER = 2.5 * PING_EVERY;
export const CHECK_EVERY = 500;

/** Keeps an event stream open until the signal aborts. Every reconnection starts with a snapshot. */
export function openStream(hear: (heard: Heard) => void, signal: AbortSignal): void {
  let source: EventSource | undefined;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let failures = 0;
  // When the stream counts as dead unless another ping comes. It is a clock time, since timers stop while a laptop
  // sleeps. It counts from when the server sent the last ping, not from its arrival, since a slow link can deliver
  // messages that are long out of date.
  let trustedUntil = Infinity;
  const watchdog = setInterval(() => {
    if (Date.now() > trustedUntil) recover();
  }, CHECK_EVERY);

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
    // EventSource does not expose the HTTP status, so a plain request finds out whether access was denied.
    void fetch("/api/v1/overview", { signal: AbortSignal.timeout(SILENT_AFTER) }).then(
      ({ status }) => {
        if (status === 401 || status === 403) hear({ type: "denied", signedOut: status === 401 });
      },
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
