// A browser allows six connections to a host. Visible tabs therefore share one stream, and hidden ones use none.
import { type Heard, openStream } from "./own-stream";

const NAME = "warren-stream";

type Listener = {
  hear(heard: Heard): void;
  /** What a tab that joins later needs to catch up. Null while this tab waits for a snapshot, which all will then hear. */
  current(): Heard | null;
};

function share(listener: Listener, signal: AbortSignal): void {
  // Plain HTTP beyond loopback has no locks.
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
  // It rejects only when this tab leaves before its turn.
  navigator.locks.request(NAME, { signal }, lead).catch(() => undefined);
}

/** Returns a function that stops it. */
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
