import { duration } from "@/lib/common/words";
import type { StepView } from "@/lib/maintenance/operations/views";
import { Person } from "@/components/ui/text/person";
import { Time } from "@/components/ui/text/time";

const DOUBTS = {
  running: null,
  unheard: "The worker is not answering at the moment. The command goes on without it.",
  silent:
    "The worker has gone silent, and the command may still be running. Start the worker again, and it reports the end.",
  unknown: "The worker cannot tell how the command ended. Find out, and say so here.",
};

/**
 * Which worker runs what, since when, and where its output is. `command` is the name of the site's command, and is
 * undefined if a person typed the command at a shell.
 */
export function RunDetails({
  step: { workStarted, runState },
  command,
}: {
  step: StepView;
  command: string | undefined;
}) {
  if (!workStarted?.run || !runState) return null;
  const { worker, host, output, longest } = workStarted.run;
  return (
    <div className="space-y-0.5">
      <p>
        <b className="font-medium">{worker}</b> began{" "}
        {command ? (
          <code>{command}</code>
        ) : (
          <>
            a command of <Person name={workStarted.by} />
          </>
        )}{" "}
        <Time at={workStarted.at} as="ago" />.{" "}
        <span className="text-muted">It is overdue after {duration(longest)}.</span>
      </p>
      {DOUBTS[runState] && (
        <p className={runState === "unheard" ? "text-warn" : "font-medium text-bad"}>{DOUBTS[runState]}</p>
      )}
      <p className="text-xs text-muted">
        Output:{" "}
        <code className="select-all">
          {host}:{output}
        </code>
      </p>
    </div>
  );
}
