import type { ServerResponse } from "node:http";
import { ApiError } from "@/lib/demo/api-error";
import type { WatchEvent } from "@/lib/demo/kinds";
import { filterOf } from "./selectors";
import type { Change, Store } from "./store";
import { asServed, type Target } from "./target";

export function serveWatch(store: Store, target: Target, query: URLSearchParams, response: ServerResponse) {
  const matches = filterOf(target.plural, target.namespace, query);
  const send = (event: WatchEvent<object>) => response.write(`${JSON.stringify(event)}\n`);

  function relay({ plural, before, after, deleted }: Change) {
    if (plural !== target.plural) return;
    const wasIn = before && matches(before);
    const isIn = !deleted && matches(after);
    if (isIn) send({ type: wasIn ? "MODIFIED" : "ADDED", object: asServed(target, after) });
    else if (wasIn) send({ type: "DELETED", object: asServed(target, after) });
  }

  response.writeHead(200, { "content-type": "application/json" }).flushHeaders();
  const version = Number(query.get("resourceVersion"));
  const backlog = version
    ? store.changesSince(version)
    : store.list(target.plural).map((after) => ({ plural: target.plural, before: undefined, after, deleted: false }));
  if (!backlog) {
    send({ type: "ERROR", object: new ApiError(410, `too old resource version: ${version}`, "Expired").toStatus() });
    response.end();
    return;
  }
  backlog.forEach(relay);

  const unsubscribe = store.subscribe(relay);
  const timer = setTimeout(finish, (Number(query.get("timeoutSeconds")) || 1800) * 1000);
  function finish() {
    unsubscribe();
    clearTimeout(timer);
    response.end();
  }
  response.on("close", finish);
}
