import clsx from "clsx";

/** A bar for a share that the text beside it gives in figures. */
export function Meter({ share, className }: { share: number; className: string }) {
  return (
    <span aria-hidden className={clsx("inline-block h-1.5 shrink-0 overflow-hidden rounded-full bg-line", className)}>
      <span className="block h-full bg-accent" style={{ width: `${Math.min(100, share * 100)}%` }} />
    </span>
  );
}
