// A Workflow's state in an operator's words.

/** For each Workflow state, in order: the phase while NNF works on it, and the phase once it is ready. */
const PHASES: Record<string, [busy: string, done: string]> = {
  Proposal: ["Checking directives", "Queued"],
  Setup: ["Allocating storage", "Storage allocated"],
  DataIn: ["Copying data in", "Data copied in"],
  PreRun: ["Mounting", "Running"],
  PostRun: ["Unmounting", "Unmounted"],
  DataOut: ["Copying data out", "Data copied out"],
  Teardown: ["Freeing storage", "Finished"],
};

export const JOB_STATES = Object.keys(PHASES);

export const phaseOf = ({ state, ready }: { state: string; ready: boolean }) => PHASES[state]?.[ready ? 1 : 0] ?? state;

/** The job's own program is over, or will never run. */
export const hasRun = ({ state }: { state: string }) => ["PostRun", "DataOut", "Teardown"].includes(state);

/** The sentences of `warning` that are not also in `cause`, so that a view which shows both repeats nothing. */
export const beyond = (cause: string | null | undefined | false, warning: string | null) =>
  warning
    ?.split(/(?<=\.) /)
    .filter((sentence) => !cause || !cause.includes(sentence))
    .join(" ") || null;

/** For a sentence, where a bare number would not read as a user: "user31204", or "user 31204". */
export const userInWords = ({ user, userName }: { user: number | null; userName: string | null }) =>
  userName ?? (user === null ? "an unknown user" : `user ${user}`);

export const userText = ({ user, userName }: { user: number | null; userName: string | null }) =>
  userName ?? String(user ?? "unknown");
