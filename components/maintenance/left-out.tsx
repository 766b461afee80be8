// A batch leaves out the rabbits that have an open fault, or are out for another reason, unless the user ticks them.
import { groupBy } from "@/lib/common/collections";
import { LEFT_OUT_FOR } from "@/lib/maintenance/actions/guards/findings";
import type { Plan } from "@/lib/maintenance/planning/plan";
import { Checkbox } from "@/components/ui/controls/labelled";
import { Notice } from "@/components/ui/notice";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Prose } from "@/components/ui/text/prose";

export type OutForOtherReason = { name: string; message: string };

/** Empty for a plan of one rabbit, whose warning is accepted like any other. */
export function outForOtherReasons({ rabbits }: Plan): OutForOtherReason[] {
  if (rabbits.length === 1) return [];
  return rabbits.flatMap(({ name, findings }) => {
    const messages = findings.flatMap(({ code, message }) => (LEFT_OUT_FOR.includes(code) ? message : []));
    return messages.length > 0 ? { name, message: messages.join(" ") } : [];
  });
}

type Props = { others: OutForOtherReason[]; included: string[]; onInclude: (names: string[]) => void };

export function LeftOut({ others, included, onInclude }: Props) {
  if (others.length === 0) return null;
  return (
    <Notice tone="warn">
      <fieldset className="space-y-1">
        <legend className="font-bold">
          These have faults or reasons of their own, and are left out unless you tick them
        </legend>
        {[...groupBy(others, ({ message }) => message)].map(([message, same]) => {
          const names = same.map(({ name }) => name);
          const rest = included.filter((name) => !names.includes(name));
          return (
            <Checkbox
              key={message}
              checked={rest.length < included.length}
              onChange={(on) => onInclude(on ? [...rest, ...names] : rest)}
            >
              <b>
                <Hostlist of={same} />:{" "}
              </b>
              <Prose text={message} plain />
            </Checkbox>
          );
        })}
      </fieldset>
    </Notice>
  );
}
