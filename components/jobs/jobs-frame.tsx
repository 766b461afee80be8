import type { ReactNode } from "react";
import { useIsLive } from "../live/hooks";
import { Link } from "../ui/link";
import { Notice } from "../ui/notice";

const TABS = { "/jobs": "Jobs", "/storage": "File systems" };

/** The heading that the list of jobs and the list of file systems share. */
export function JobsHeading({ path, children }: { path: keyof typeof TABS; children: ReactNode }) {
  return (
    <div className="flex flex-wrap items-center justify-between gap-2">
      <h1 className="text-xl font-semibold tracking-tight">{children}</h1>
      <nav aria-label="Jobs and file systems" className="panel flex p-0.5">
        {Object.entries(TABS).map(([href, label]) => (
          <Link
            key={href}
            href={href}
            aria-current={href === path ? "page" : undefined}
            className="rounded-md px-3 py-1 text-muted hover:text-ink aria-[current]:bg-well aria-[current]:font-medium aria-[current]:text-ink"
          >
            {label}
          </Link>
        ))}
      </nav>
    </div>
  );
}

export function Notices({ texts = [] }: { texts?: string[] }) {
  const stale = useIsLive() ? [] : ["This is the last that Warren knew. It may have changed since."];
  return [...stale, ...texts].map((text) => (
    <Notice key={text} tone="warn">
      {text}
    </Notice>
  ));
}
