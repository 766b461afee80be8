import type { Entry } from "@/lib/record/audit/entry";
import { Person } from "@/components/ui/text/person";

/**
 * Who made an audit entry's change. A change from outside Warren names the tool (`via`), and the person too if they are
 * known. An event that nobody caused, such as a rabbit going offline, shows nothing.
 */
export function Who({ actor, source, manager, via = manager }: Pick<Entry, "actor" | "source" | "manager" | "via">) {
  if (source === "rule") return "a rule";
  if (source === "warren") return actor ? <Person name={actor} /> : "Warren";
  if (!actor && !via) return null;
  return (
    <>
      {actor && <Person name={actor} />}{" "}
      <span className="whole text-muted">{via ? `via ${via}` : "outside Warren"}</span>
    </>
  );
}
