import clsx from "clsx";
import { type ReactNode, useId } from "react";

type Props = {
  title: string;
  /** A few muted words after the title. */
  subtitle?: ReactNode;
  /** Controls and links, at the right. */
  aside?: ReactNode;
  anchor?: string;
  className?: string;
  /** Tables and lists run from edge to edge. Anything else goes into a `PanelBody`. */
  children?: ReactNode;
};

export function Panel({ title, subtitle, aside, anchor, className, children }: Props) {
  const id = useId();
  return (
    <section id={anchor} aria-labelledby={id} className={clsx("panel min-w-0 scroll-mt-28", className)}>
      <div className="flex min-h-10 flex-wrap items-center gap-x-3 px-4 py-1">
        <h2 id={id} className="font-semibold">
          {title}
        </h2>
        {subtitle && <div className="min-w-0 flex-1 basis-40 text-muted">{subtitle}</div>}
        {aside && <div className="ml-auto flex min-w-0 flex-wrap items-center gap-x-3 gap-y-1">{aside}</div>}
      </div>
      {children}
    </section>
  );
}

export const PanelBody = ({ className, children }: { className?: string; children: ReactNode }) => (
  <div className={clsx("px-4 pb-3", className)}>{children}</div>
);

/**
 * A message in place of a list or a table, such as "Loading…". Alone it looks like a panel, and inside one like a row.
 */
export const Empty = ({ children }: { children: ReactNode }) => (
  <p className="panel px-4 py-2.5 text-muted">{children}</p>
);
