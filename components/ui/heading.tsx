import type { ReactNode } from "react";

/** `children` go beside the title, and `actions` at the right. */
type Props = { title: ReactNode; actions?: ReactNode; children?: ReactNode };

export function Heading({ title, actions, children }: Props) {
  return (
    <div className="flex min-h-8 flex-wrap items-center justify-between gap-x-4 gap-y-2">
      <div className="flex min-w-0 flex-wrap items-baseline gap-x-3 gap-y-1">
        <h1 className="min-w-0 text-xl font-bold tracking-tight">{title}</h1>
        {children && <div className="min-w-0 text-muted">{children}</div>}
      </div>
      {actions && <div className="flex min-w-0 flex-wrap items-center gap-2">{actions}</div>}
    </div>
  );
}
