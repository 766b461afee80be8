import { type ReactNode, useId } from "react";

type Props = { title: string; anchor?: string; aside?: ReactNode; children: ReactNode };

export function Section({ title, anchor, aside, children }: Props) {
  const id = useId();
  return (
    <section id={anchor} aria-labelledby={id} className="min-w-0 scroll-mt-28 space-y-2">
      <div className="flex min-h-8 flex-wrap items-center justify-between gap-x-3 gap-y-1">
        <h2 id={id} className="font-semibold">
          {title}
        </h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

export function Heading({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="space-y-1">
      <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
      <p className="max-w-3xl text-muted">{children}</p>
    </div>
  );
}

export const Empty = ({ children }: { children: ReactNode }) => (
  <p className="panel px-3 py-2.5 text-muted">{children}</p>
);
