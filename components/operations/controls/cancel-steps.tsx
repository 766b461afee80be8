import { DESCRIPTORS } from "@/lib/maintenance/actions/actions";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { cancelOperation } from "@/app/actions";
import { groupBy } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import type { OperationView, StepView } from "@/lib/maintenance/operations/views";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { readHostlist } from "@/components/fleet/search/search";
import { replyOf } from "@/components/live/api";
import { Button } from "@/components/ui/controls/button";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Checkbox, Labelled } from "@/components/ui/controls/labelled";
import { Failure, Notice } from "@/components/ui/notice";

const MOST_CHECKBOXES = 24;

const hostlistOf = (steps: StepView[]) => compressHostlist(steps.map(({ name }) => name));

type Props = { operation: OperationView; steps: StepView[]; onClose: () => void };

/** The form that cancels some or all of an operation's unfinished `steps`. All are chosen at first. */
export function CancelSteps({ operation: { id, action }, steps, onClose }: Props) {
  const [text, setText] = useState(() => hostlistOf(steps));
  const { names, fault } = readHostlist(text);
  // Each name that has a step is deleted from the set, which leaves the names that have none.
  const unmatched = new Set(names);
  const chosen = steps.filter(({ name }) => unmatched.delete(name));
  const cancel = useMutation({
    mutationFn: () => replyOf(cancelOperation({ id, targets: hostlistOf(chosen) })),
    onSuccess: onClose,
  });
  const rest = steps.length - chosen.length;
  return (
    <Notice tone="warn">
      <div className="space-y-2">
        {(steps.length > 1 || rest > 0) && (
          <Labelled label="Rabbits to cancel">
            <input
              className="field font-mono"
              spellCheck={false}
              autoCapitalize="none"
              value={text}
              onChange={({ target }) => setText(target.value)}
            />
          </Labelled>
        )}
        {steps.length > 1 && steps.length <= MOST_CHECKBOXES && (
          <div className="flex flex-wrap gap-x-4 gap-y-1">
            {steps.map((step) => (
              <Checkbox
                key={step.name}
                checked={chosen.includes(step)}
                onChange={(on) =>
                  setText(hostlistOf(on ? [...chosen, step] : chosen.filter((other) => other !== step)))
                }
              >
                {step.name}
              </Checkbox>
            ))}
          </div>
        )}
        {fault && <p className="text-bad">{fault}</p>}
        {unmatched.size > 0 && (
          <p>
            This operation has nothing left to cancel on <Hostlist of={[...unmatched]} />.
          </p>
        )}
        <p>
          Cancelling stops the work where it is, and undoes nothing.{" "}
          {rest > 0 && `It carries on with ${plural(rest, "other rabbit")}.`}
        </p>
        {[...groupBy(chosen, ({ changed }) => changed.join("; "))].map(([changed, same]) => (
          <p key={changed}>
            <b>
              <Hostlist of={same} />:{" "}
            </b>
            {changed
              ? `Already done, and stays: ${changed}. ${DESCRIPTORS[action].afterCancel}`
              : "Nothing has been changed."}
          </p>
        ))}
        <Failure error={cancel.error} />
        <div className="flex flex-wrap gap-2">
          <Button onClick={onClose}>Keep going</Button>
          <Button look="primary" disabled={chosen.length === 0 || cancel.isPending} onClick={() => cancel.mutate()}>
            Cancel it{steps.length > 1 && chosen.length > 0 && ` for ${plural(chosen.length, "rabbit")}`}
          </Button>
        </div>
      </div>
    </Notice>
  );
}
