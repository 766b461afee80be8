// What went wrong for a job, in the same words on its page, in its row and in the terminal.
import type * as z from "zod";
import { present } from "@/lib/common/collections";
import { bytes } from "@/lib/common/words";
import { phaseOf } from "./job-words";
import type { jobPastSchema, leftoverTotalSchema } from "./job-schemas";

type Troubled = z.infer<typeof jobPastSchema> & { leftover?: z.infer<typeof leftoverTotalSchema> | null };

export type Trouble = {
  kind: "error" | "stuck" | "fault" | "leftover";
  /** A few words that can stand alone. */
  label: string;
  text: string;
  rabbit: string | null;
  since: string | null;
  until: string | null;
};

const doing = (state: string) => phaseOf({ state, ready: false }).toLowerCase();

/** In the order in which they began, with any storage that the job has left behind last. */
export function troublesOf({ lastError, problems, leftover }: Troubled): Trouble[] {
  const met = problems.flatMap(({ code, stuckIn, ...problem }): Trouble | [] => {
    if (code === "leftover-storage")
      return leftover ? [] : { ...problem, kind: "leftover", label: "Left storage behind" };
    if (stuckIn) return { ...problem, kind: "stuck", label: `Stuck: ${doing(stuckIn)}` };
    return { ...problem, kind: "fault", label: `Fault on ${problem.rabbit ?? "NNF's controller"}` };
  });
  const lasting = { rabbit: null, until: null };
  const error = lastError && {
    ...lasting,
    kind: "error" as const,
    label: `Error while ${doing(lastError.state)}`,
    text: lastError.text,
    since: lastError.time,
  };
  const left = leftover && {
    ...lasting,
    kind: "leftover" as const,
    label: "Left storage behind",
    text: `${leftover.bytes === null ? "Some" : bytes(leftover.bytes)} is still on ${leftover.rabbits}.`,
    since: null,
  };
  // A job that counted as stuck because of NNF's error would have two lines that say the same. Keep the error's.
  const others = met.filter(({ kind, text }) => !(kind === "stuck" && error && text.includes(error.text)));
  const inOrder = present<Trouble>([...others, error]).sort((a, b) => (a.since ?? "").localeCompare(b.since ?? ""));
  return present([...inOrder, left]);
}
