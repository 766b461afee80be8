// A browser allows only six connections to a host, so visible tabs share one event stream, and hidden tabs use none.
// The tab that holds a Web Lock leads: it opens the stream and passes every message on over a BroadcastChannel. When it
// is hidden or closed, the lock goes to the next tab.
import { type Heard, openStream } from "./own-stream";

const NAME = "warren-stream";

type Listener = {
  hear(heard: Heard): void;
  /**
   * A snapshot for a tab that joins later. Null while this tab itself waits for one, which every tab will then receive.
   */
  current(): Heard | null;
};

function share(listener: Listener, signal: AbortSignal): void {
  // Web Locks need HTTPS or localhost. Without them, each tab opens its own stream.
  if (!isSecureContext) return openStream((heard) => listener.hear(heard), signal);
  const channel = new BroadcastChannel(NAME);
  let leading = false;
  channel.addEventListener("message", ({ data }: MessageEvent<Heard | "joined">) => {
    if (data !== "joined") return listener.hear(data);
    const current = leading && listener.current();
    if (current) channel.postMessage(current);
  });
  channel.postMessage("joined");
  signal.addEventListener("abort", () => channel.close());

  function lead() {
    if (signal.aborted) return;
    leading = true;
    openStream((heard) => {
      if (!signal.aborted) channel.postMessage(heard);
      listener.hear(heard);
    }, signal);
    return new Promise((release) => signal.addEventListener("abort", release));
  }
  // The request rejects only if this tab stops following before it gets the lock.
  navigator.locks.request(NAME, { signal }, lead).catch(() => undefined);
}

/** Passes the stream's messages to `listener` whenever the tab is visible. Returns a function that stops this. */
export function followWhileVisible(listener: Listener): () => void {
  let following: AbortController | undefined;
  function update() {
    following?.abort();
    following = document.hidden ? undefined : new AbortController();
    if (following) share(listener, following.signal);
  }
  update();
  document.addEventListener("visibilitychange", update);
  return () => {
    document.removeEventListener("visibilitychange", update);
    following?.abort();
  };
}
