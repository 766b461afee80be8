// What is wrong with the rabbits that a job or a file system depends on, whether or not that has stopped it yet.
import { groupBy, present } from "@/lib/common/collections";
import { deadDrives } from "@/lib/model/hardware/drives";
import { isNodeDown } from "@/lib/model/pods/pods";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { taintsAgainstNnf } from "@/lib/model/rabbits/software";
import { nameOrCount } from "./causes";

const worked = new WeakMap<Rabbit, string>();

function faultIn(rabbit: Rabbit): string {
  if (rabbit.retired) return "missing";
  if (isNodeDown(rabbit)) return "offline";
  if (rabbit.drained) return "drained";
  if (rabbit.fenced) return "fenced";
  if (taintsAgainstNnf(rabbit).length > 0) return "tainted against NNF's pods";
  return deadDrives(rabbit).length > 0 ? "short of a drive" : "";
}

/** Words that follow "is". Empty for a rabbit with no fault. */
export function faultOf(rabbit: Rabbit | null): string {
  if (!rabbit) return "missing";
  const fault = worked.get(rabbit) ?? faultIn(rabbit);
  worked.set(rabbit, fault);
  return fault;
}

/** "rabbit1 is offline. rabbit2 and rabbit3 are drained." */
export function faultsAmong(names: string[], rabbitOf: (name: string) => Rabbit | null): string[] {
  return present(
    [...groupBy(names, (name) => faultOf(rabbitOf(name)))].map(
      ([fault, same]) => fault && `${nameOrCount(same, "rabbit")} ${same.length === 1 ? "is" : "are"} ${fault}.`,
    ),
  );
}
