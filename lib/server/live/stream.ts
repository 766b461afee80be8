import type { Feed } from "./feed";
import { type Message, PING_EVERY } from "./messages";

/**
 * A reader with this much unread is disconnected. It reconnects and gets a snapshot, which is cheaper than the backlog.
 */
const MOST_BACKLOG_BYTES = 2 * 1024 * 1024;
/**
 * A reader is also disconnected if it has unread data at this many pings in a row. By then a page would have given up
 * on the stream.
 */
const MOST_UNREAD_PINGS = 3;

const encode = (json: string) => Buffer.from(`data: ${json}\n\n`);

/**
 * Returns an `encode` that caches its last result. Every reader is sent the same text in turn, so all share one buffer.
 */
function sharingEncoder() {
  let last = { json: "", bytes: encode("") };
  return (json: string) => {
    if (json !== last.json) last = { json, bytes: encode(json) };
    return last.bytes;
  };
}
const encodeSnapshot = sharingEncoder();
const encodeMessage = sharingEncoder();

/**
 * Server-sent events: a snapshot, then every message of the feed. `stillAllowed` is called before each ping, and the
 * stream ends when it rejects, as after a sign-out. `hangUp` resets the connection of a reader that has fallen behind.
 */
export function eventStream(feed: Feed, stillAllowed: () => Promise<unknown>, hangUp?: () => void): Response {
  let leave: () => void;
  const source: UnderlyingDefaultSource<Uint8Array> = {
    start(controller) {
      let open = true;
      let unreadPings = 0;
      const end = () => {
        if (open) controller.close();
        leave();
      };
      const send = (bytes: Uint8Array) => {
        if (!open) return;
        // `desiredSize` is MOST_BACKLOG_BYTES less the bytes that the reader has not taken yet.
        const isKeepingUp = (controller.desiredSize ?? 0) >= 0 && unreadPings < MOST_UNREAD_PINGS;
        if (isKeepingUp) return controller.enqueue(bytes);
        leave();
        hangUp?.();
      };
      const forward = (json: string) => send(encodeMessage(json));
      const opened = performance.now();
      const ping = () => {
        unreadPings = controller.desiredSize === MOST_BACKLOG_BYTES ? 0 : unreadPings + 1;
        send(encode(JSON.stringify({ type: "ping", age: Math.round(performance.now() - opened) } satisfies Message)));
      };
      const timer = setInterval(() => void stillAllowed().then(ping, end), PING_EVERY);
      leave = () => {
        open = false;
        clearInterval(timer);
        feed.off("message", forward);
      };
      send(encodeSnapshot(feed.snapshotJson()));
      feed.on("message", forward);
    },
    cancel: () => leave(),
  };
  return new Response(
    new ReadableStream(source, new ByteLengthQueuingStrategy({ highWaterMark: MOST_BACKLOG_BYTES })),
    {
      // Compression and nginx would both hold events back.
      headers: { "cache-control": "no-store, no-transform", "x-accel-buffering": "no" },
    },
  );
}
