import { readFresh, type Scope } from "@/lib/cluster/fresh-read";
import type { ObjectIndex } from "@/lib/rabbits/object-index";
import type { Services } from "./services";

/** A fresh read, shown to the observer first: an outside change must be on record before anything is decided on it. */
export async function readFor(services: Services, scope: Scope): Promise<ObjectIndex> {
  const { resources, cache, database, observer } = services;
  const index = await readFresh(resources, scope, cache.index);
  database.transaction(() => {
    for (const name of scope.names) observer.observe(index, name, "read");
  });
  return index;
}
