import type { ReactNode } from "react";
import { withQuery } from "@/components/live/api";
import { useIsLive } from "@/components/live/hooks";
import { Heading } from "@/components/ui/heading";
import { Link } from "@/components/ui/controls/link";
import { Notice } from "@/components/ui/notice";
import { Prose } from "@/components/ui/text/prose";

type Props = {
  title: string;
  tab: "Current" | "Ended" | "File systems";
  /** The search, which the tabs keep when the user switches between current and ended jobs. */
  search?: Record<string, string>;
  children?: ReactNode;
};

/** The heading that the lists of jobs and the list of file systems share. */
export function JobsHeading({ title, tab, search = {}, children }: Props) {
  const tabs = {
    Current: withQuery("/jobs", search),
    Ended: withQuery("/jobs", { ended: "true", ...search }),
    "File systems": "/storage",
  };
  const navigation = (
    <nav aria-label="Jobs and file systems" className="panel flex p-0.5">
      {Object.entries(tabs).map(([label, href]) => (
        <Link
          key={label}
          href={href}
          aria-current={label === tab ? "page" : undefined}
          className="rounded-md px-3 py-1 text-muted hover:text-ink aria-[current]:bg-well aria-[current]:font-medium aria-[current]:text-ink"
        >
          {label}
        </Link>
      ))}
    </nav>
  );
  return (
    <Heading title={title} actions={navigation}>
      {children}
    </Heading>
  );
}

export function Notices({ texts = [] }: { texts?: string[] }) {
  const stale = useIsLive() ? [] : ["This is the last that Warren knew. It may have changed since."];
  return [...stale, ...texts].map((text) => (
    <Notice key={text} tone="warn">
      <Prose text={text} />
    </Notice>
  ));
}
