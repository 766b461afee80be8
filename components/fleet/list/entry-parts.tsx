// The parts of a line of the fleet's list, which the fleet page and the wall each put together in their own way.
import clsx from "clsx";
import { CalendarClock } from "lucide-react";
import { type ListEntry, stateToSay } from "@/lib/model/fleet/fleet-list";
import { STATE_LABELS } from "@/lib/model/rabbits/states";
import { gravestMark, MARKS } from "@/components/problems/marks";
import { STATE_LOOKS } from "@/components/rabbit/state-badges";
import { Prose } from "@/components/ui/text/prose";
import { Time } from "@/components/ui/text/time";
import { TONES } from "@/components/ui/tones";

type Props = { entry: ListEntry };

function lookOf({ section, state, problems }: ListEntry) {
  if (state && section === "out") return { ...STATE_LOOKS[state], words: undefined };
  const mark = gravestMark(problems);
  return mark ? MARKS[mark] : ({ tone: "held", Icon: CalendarClock, words: undefined } as const);
}

export function EntryIcon({ entry }: Props) {
  const { tone, Icon, words } = lookOf(entry);
  const label = entry.urgent ? { "aria-label": words } : { "aria-hidden": true };
  return <Icon {...label} className={clsx("mt-0.5 size-4 shrink-0", TONES[tone])} />;
}

/** The state in its colour, then the text. If the text begins with the state's name, that word is coloured instead. */
export function EntryWords({ entry }: Props) {
  const { state, text } = entry;
  const label = stateToSay(entry);
  const leadingState = state && text.startsWith(STATE_LABELS[state]) ? STATE_LABELS[state] : "";
  return (
    <>
      {state && <b className={clsx("font-medium", TONES[STATE_LOOKS[state].tone])}>{label ?? leadingState}</b>}
      {label && text && " · "}
      <Prose plain text={text.slice(leadingState.length)} />
    </>
  );
}

export function EntryDetails({ entry: { details, dueBy } }: Props) {
  if (details.length === 0 && !dueBy) return null;
  return (
    <span className="text-muted">
      {dueBy && (
        <>
          {" "}
          · due <Time at={dueBy} />
        </>
      )}
      <Prose plain text={details.map((detail) => ` · ${detail}`).join("")} />
    </span>
  );
}

export function EntryAge({ entry: { section, since, latest } }: Props) {
  if (section === "ahead") return since ? <Time at={since} as="from-now" /> : "waiting";
  return (
    <span className="whitespace-nowrap">
      {latest && (
        <>
          <Time at={latest} as="age" /> to{" "}
        </>
      )}
      {since && <Time at={since} as="age" />}
    </span>
  );
}
