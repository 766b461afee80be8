import clsx from "clsx";
import { actionText, type Entry } from "@/lib/record/audit/entry";
import { tidyText } from "@/lib/model/outages/tidy-text";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Prose } from "@/components/ui/text/prose";
import { Time } from "@/components/ui/text/time";
import { EntryDetails } from "./entry-details";
import { OutcomeBadge } from "./outcome-badge";
import { Row } from "./row";
import { Who } from "./who";

/** The actions that are drawn in red, unless the entry is part of an operation. */
const LOSSES = ["went-offline", "storage-deleted", "node-deleted"];

const LONGEST_IN_ROW = 160;

/** Shortens a long message to the whole sentences that fit, or to its first sentence if none does. */
function openingOf(message: string): string {
  const end = Math.max(message.lastIndexOf(". ", LONGEST_IN_ROW), message.indexOf(". "));
  return message.length > LONGEST_IN_ROW && end > 0 ? `${message.slice(0, end + 1)} …` : message;
}

/**
 * `ofOperation` is set where the entry is nested under its operation's row. A reason that they share is not repeated.
 */
type Props = { entry: Entry; ofOperation?: Pick<Entry, "reason"> };

export function EntryRow({ entry, ofOperation }: Props) {
  const { time, happenedAt, action, rabbit, outcome, reason, message, foundLater } = entry;
  const isAlarming = entry.forced || (LOSSES.includes(action) && !ofOperation);
  const isReasonSaid = reason === ofOperation?.reason;
  // If the action succeeded and the row shows the person's reason, Warren's own message shows only when it is expanded.
  const isRoutine = outcome === "done" && reason !== null && !isReasonSaid;
  const shown = isRoutine ? null : message && openingOf(message);
  return (
    <Row
      isNested={Boolean(ofOperation)}
      time={
        <>
          {!happenedAt && "by "}
          <Time at={happenedAt ?? time} />
        </>
      }
      action={<span className={isAlarming ? "text-bad" : undefined}>{actionText(entry)}</span>}
      rabbits={rabbit && <Hostlist link of={[rabbit]} />}
      outcome={outcome !== "observed" && <OutcomeBadge outcome={outcome} />}
      who={<Who {...entry} />}
      words={
        <>
          {foundLater && <span className="font-medium text-warn">Found later. </span>}
          {reason && !isReasonSaid && <>{tidyText(reason)} </>}
          {shown && (
            <span className={clsx("text-muted", reason && !isReasonSaid && "block")}>
              <Prose text={shown} />
            </span>
          )}
        </>
      }
    >
      <EntryDetails entry={entry} result={shown === message ? null : message} />
    </Row>
  );
}
