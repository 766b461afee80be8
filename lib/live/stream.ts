import type { Feed } from "./feed";
import { type Message, PING_EVERY } from "./messages";

/** A reader this far behind is dropped. It reconnects to a snapshot, which is cheaper than the backlog. */
const MOST_BACKLOG_BYTES = 2 * 1024 * 1024;

/** Server-sent events: a snapshot, then every message of the feed, for as long as `stillAllowed` resolves. */
export function eventStream(feed: Feed, stillAllowed: () => Promise<unknown>): Response {
  let leave: () => void;
  const source: UnderlyingDefaultSource<Uint8Array> = {
    start(controller) {
      let open = true;
      const end = () => {
        if (open) controller.close();
        leave();
      };
      const send = (json: string) => {
        if ((controller.desiredSize ?? 0) < 0) end();
        if (open) controller.enqueue(Buffer.from(`data: ${json}\n\n`));
      };
      const opened = performance.now();
      const ping = () =>
        send(JSON.stringify({ type: "ping", age: Math.round(performance.now() - opened) } satisfies Message));
      const timer = setInterval(() => void stillAllowed().then(ping, end), PING_EVERY);
      leave = () => {
        open = false;
        clearInterval(timer);
        feed.off("message", send);
      };
      send(feed.snapshotJson());
      feed.on("message", send);
    },
    cancel: () => leave(),
  };
  return new Response(
    new ReadableStream(source, new ByteLengthQueuingStrategy({ highWaterMark: MOST_BACKLOG_BYTES })),
    {
      // Compression and nginx would both hold events back.
      headers: {
        "content-type": "text/event-stream",
        "cache-control": "no-store, no-transform",
        "x-accel-buffering": "no",
      },
    },
  );
}
