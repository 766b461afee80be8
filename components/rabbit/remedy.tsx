import { CopyButton } from "../ui/copy-button";

/** A remedy that needs a command ends with "run: COMMAND". */
export function Remedy({ text }: { text: string }) {
  const [, words, command] = /^(.*run:) (.+)$/s.exec(text) ?? [];
  if (!command) return text;
  return (
    <>
      {words} <code className="inline-block rounded bg-well px-1 py-0.5 text-xs wrap-anywhere">{command}</code>
      <span className="-my-2 inline-block align-middle">
        <CopyButton label="Copy" text={() => command} />
      </span>
    </>
  );
}
