import { wordsOf } from "@/lib/model/problems/problem";
import { CopyButton } from "../ui/copy-button";

/** `text` ends with `command`, which is drawn apart so that it can be copied. */
export function Remedy({ text, command }: { text: string; command: string | null | undefined }) {
  if (!command) return text;
  return (
    <>
      {wordsOf({ remedy: text, command })}{" "}
      <code className="inline-block rounded bg-well px-1 py-0.5 text-xs">{command}</code>
      <span className="-my-2 inline-block align-middle">
        <CopyButton label="Copy" text={() => command} />
      </span>
    </>
  );
}
