import type { Cost } from "@/lib/model/jobs/costs";
import { wordsOf } from "@/lib/model/problems/problem";
import { Command } from "@/components/ui/command";
import { Prose } from "@/components/ui/text/prose";

type Props = { text: string; command: string | null | undefined; cost?: Cost | null };

/** `text` ends with `command`, which is drawn apart so that it can be copied. */
export function Remedy({ text, command = null, cost }: Props) {
  return (
    <>
      <Prose text={wordsOf({ remedy: text, command })} />{" "}
      {command && (
        <span className="mt-1 block">
          <Command text={command} cost={cost} />
        </span>
      )}
    </>
  );
}
