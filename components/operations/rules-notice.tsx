import { useMutation } from "@tanstack/react-query";
import { pauseRules } from "@/app/actions";
import { replyOf } from "@/components/live/api";
import { usePermissions, usePushed } from "@/components/live/hooks";
import { Button } from "@/components/ui/controls/button";
import { Failure, Notice } from "@/components/ui/notice";
import type { Overview } from "@/lib/server/live/messages";
import { Person } from "@/components/ui/text/person";
import { Time } from "@/components/ui/text/time";

function Rules({ conditions, action, dryRun, paused }: NonNullable<Overview["rules"]>) {
  const refusal = usePermissions()?.pauseRules;
  const change = useMutation({ mutationFn: () => replyOf(pauseRules(!paused)) });
  return (
    <Notice tone={paused ? "warn" : "held"}>
      <div className="flex flex-wrap items-start justify-between gap-2">
        <p className="grow basis-64">
          {paused && (
            <b>
              Paused by <Person name={paused.by} />, <Time at={paused.since} as="ago" />.{" "}
            </b>
          )}
          {dryRun ? `Dry run: rules only record that they would ${action}` : `Rules ${action}`} each rabbit whose Node
          has {conditions.join(" or ")}. <span className="text-muted">{refusal}</span>
        </p>
        <Button className="-my-1.5" disabled={Boolean(refusal) || change.isPending} onClick={() => change.mutate()}>
          {paused ? "Resume rules" : "Pause rules"}
        </Button>
      </div>
      <Failure error={change.error} />
    </Notice>
  );
}

export function RulesNotice() {
  const { rules } = usePushed("overview");
  return rules && <Rules {...rules} />;
}
