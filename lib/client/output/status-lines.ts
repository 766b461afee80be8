// What `warren status` prints: one short line for each thing. The remedies are left to `warren problems`.
import { groupBy, present } from "@/lib/common/collections";
import { personText } from "@/lib/common/people";
import { duration } from "@/lib/common/words";
import { type ListEntry, SECTIONS, stateToSay } from "@/lib/model/fleet/fleet-list";
import { textAsSeen } from "@/lib/model/problems/problem";

import type { ClusterSummary } from "@/lib/server/peers/cluster-summary";
import type { TerminalLine } from "./terminal";

const age = (time: string) => duration(Date.now() - Date.parse(time));
const until = (time: string) => duration(Date.parse(time) - Date.now());

function whenOf({ section, since, latest, dueBy }: ListEntry): string[] {
  if (section !== "ahead") return present([since && (latest ? `${age(latest)} to ${age(since)}` : age(since))]);
  const due = dueBy && (Date.parse(dueBy) > Date.now() ? `due in ${until(dueBy)}` : "overdue");
  return present([since && `in ${until(since)}`, due]);
}

function lineOf(entry: ListEntry): TerminalLine {
  const { urgent, name, rabbits, path, section, text, details, who } = entry;

  // An entry that is about no rabbit reads as one sentence that begins with its name, so it takes no colon.
  const isSentence = rabbits.length === 0 && path !== null && section !== "ahead";
  const aside = present([who?.by ? personText(who.by) : who?.via && `via ${who.via}`, ...whenOf(entry)]);
  return [
    "  ",
    { text: urgent ? "Urgent: " : "", tone: "red" },
    `${name}${isSentence ? "" : ":"} ${present([stateToSay(entry), text, ...details, entry.powerOff]).join(" · ")}`,
    { text: aside.length > 0 ? ` (${aside.join(", ")})` : "", tone: "dim" },
  ];
}

export const headlineOf = ({ name, health, trouble }: ClusterSummary): TerminalLine => [
  { text: `${name}: `, tone: "bold" },
  trouble ? { text: trouble, tone: "red" } : `${health}.`,
];

export function listLines(entries: ListEntry[], allClear: string): TerminalLine[] {
  const sections = [...groupBy(entries, ({ section }) => section)].flatMap(([section, same]): TerminalLine[] => [
    { text: SECTIONS[section], tone: "bold" },
    ...same.map(lineOf),
  ]);
  return entries[0]?.section === "attention"
    ? [...sections, { text: "For the remedies, run: warren problems", tone: "dim" }]
    : [allClear, ...sections];
}

/** The lines for another cluster. Its Warren sends only the urgent problems. */
export function peerLines(peer: ClusterSummary): TerminalLine[] {
  const lines = (peer.lines ?? []).map(({ rabbit, text, began, seen = true }): TerminalLine => [
    "  ",
    { text: "Urgent: ", tone: "red" },
    textAsSeen({ text: rabbit ? `${rabbit}: ${text}` : text, seen }),
    { text: began ? ` (${age(began)})` : "", tone: "dim" },
  ]);
  return [headlineOf(peer), ...(!peer.trouble && lines.length === 0 ? ["  Nothing is urgent."] : lines)];
}
