// What is wrong with a rabbit for the jobs and file systems that depend on it, whether or not that has stopped them yet.
import { deadDrives } from "@/lib/model/hardware/drives";
import { isNodeDown } from "@/lib/model/pods/pods";
import type { Rabbit } from "./rabbit";
import { taintsAgainstNnf } from "./software";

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
