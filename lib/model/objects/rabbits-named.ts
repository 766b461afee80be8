import { Refusal } from "@/lib/common/refusal";
import { listed } from "@/lib/common/words";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import type { ObjectIndex } from "./object-index";

/** For a filter, where a compute's name stands for its rabbit. One whose Storage is gone can still hold storage. */
export function rabbitsNamed(index: ObjectIndex, hostlist: string): Set<string> {
  const { storages, servers } = index.tables;
  const rabbitOf = (name: string) =>
    storages.get(name) || index.isMissing(name) || servers.tagged(name).length > 0 ? name : index.rabbitOf(name);
  const names = expandHostlist(hostlist);
  const unknown = names.filter((name) => !rabbitOf(name));
  if (unknown.length > 0) throw new Refusal(400, "unknown-rabbit", `No rabbit is called ${listed(unknown, 10)}.`);
  return new Set(names.flatMap((name) => rabbitOf(name) ?? []));
}
