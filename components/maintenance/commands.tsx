import { CopyButton } from "../ui/copy-button";

export function Commands({ lines }: { lines: string[] }) {
  const text = lines.join("\n");
  return (
    <details>
      <summary className="text-muted">The same with kubectl</summary>
      <pre className="my-2 rounded-md bg-well p-3 text-xs leading-5 whitespace-pre-wrap">{text}</pre>
      <CopyButton label="Copy commands" text={() => text} />
    </details>
  );
}
