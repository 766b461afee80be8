// Converts problems to the shorter forms that some routes also give. Warren's own pages do not use these forms, but
// scripts and other clusters' Warrens rely on them.
import type { Headline } from "@/lib/server/peers/fleet-summary";

/** The problems of rabbits. */
export const ofRabbitsIn = (lines: Headline[]) =>
  lines.flatMap(({ rabbit, urgent, text, remedy, command }) =>
    rabbit ? { rabbits: rabbit, urgent, problem: text, remedy, command } : [],
  );

/** The problems of anything else, such as a job or Warren itself. The API calls those troubles. */
export const troublesIn = (lines: Headline[]) =>
  lines.flatMap(({ subject, path, urgent, text, began, remedy, command }) =>
    subject ? { subject, path, urgent, problem: text.slice(subject.length + 1), since: began, remedy, command } : [],
  );
