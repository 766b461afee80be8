import { present } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import { DESCRIPTORS } from "@/lib/maintenance/actions";
import type { OperationView } from "@/lib/operations/views";
import { Ago } from "../ui/time";
import { OperationSteps } from "./operation-steps";

export function OperationCard({ operation, later }: { operation: OperationView; later?: OperationView[] }) {
  const { action, actor, source, force, override, reason, rabbits, time } = operation;
  const title = `${DESCRIPTORS[action].label} ${rabbits.length === 1 ? rabbits[0]?.name : plural(rabbits.length, "rabbit")}`;
  const done = rabbits.filter(({ state }) => state === "done").length;
  const marks = present([
    force && "forced",
    override && "limits overridden",
    rabbits.length > 1 && `${done} of ${rabbits.length} done`,
  ]);
  return (
    <article aria-label={title} className="space-y-2 px-3 py-2.5">
      <p className="wrap-anywhere">
        <b>{title}</b>{" "}
        <span className="text-muted">
          by {source === "rule" ? "a rule" : actor}, <Ago time={time} />
          {marks.map((mark) => ` · ${mark}`)}
          {reason && " · "}
        </span>
        {reason}
      </p>
      <OperationSteps operation={operation} later={later} />
    </article>
  );
}
