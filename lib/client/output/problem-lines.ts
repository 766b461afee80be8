import { personText } from "@/lib/common/people";
import type { Problem } from "@/lib/model/problems/problem";
import { ago } from "./listing";

export const linesOfNotes = ({ notes }: Problem, indent: string): string[] =>
  notes.map(({ by, time, text }) => `${indent}${personText(by)}, ${ago(time)} ago: ${text}`);
