// The shorter forms in which some routes give problems. Scripts and peers rely on them, and no view of Warren's does.
import type { Headline } from "@/lib/server/peers/fleet-summary";

export const ofRabbitsIn = (lines: Headline[]) =>
  lines.flatMap(({ rabbit, urgent, text, remedy, command }) =>
    rabbit ? { rabbits: rabbit, urgent, problem: text, remedy, command } : [],
  );

export const troublesIn = (lines: Headline[]) =>
  lines.flatMap(({ subject, path, urgent, text, began, remedy, command }) =>
    subject ? { subject, path, urgent, problem: text.slice(subject.length + 1), since: began, remedy, command } : [],
  );
