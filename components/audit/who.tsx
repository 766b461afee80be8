import type { Entry } from "@/lib/record/audit/entry";
import { Person } from "@/components/ui/text/person";

/** Another tool is named beside its person, or alone. What befell a rabbit has neither. */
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
