import type { Feed } from "./feed";
import { type Message, PING_EVERY } from "./messages";

/** A reader this far behind is dropped. It reconnects to a snapshot, which is cheaper than the backlog. */
const MOST_BACKLOG_BYTES = 2 * 1024 * 1024;
/** So is one that has a backlog at this many pings in a row. By then a page would have given up on the stream. */
const MOST_UNREAD_PINGS = 3;

const encode = (json: string) => Buffer.from(`data: ${json}\n\n`);

/** Readers get the same text one after another, so remembering the last one lets them all share its bytes. */
function sharingEncoder() {
  let last = { json: "", bytes: encode("") };
  return (json: string) => (json === last.json ? last : (last = { json, bytes: encode(json) })).bytes;
}
const [encodeSnapshot, encodeMessage] = [sharingEncoder(), sharingEncoder()];

/** Server-sent events: a snapshot, then every message of the feed, for as long as `stillAllowed` resolves. */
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
        if ((controller.desiredSize ?? 0) >= 0 && unreadPings < MOST_UNREAD_PINGS) return controller.enqueue(bytes);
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
