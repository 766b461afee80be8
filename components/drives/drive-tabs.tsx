import type { DriveSummary } from "@/lib/model/hardware/drive-list";
import { Link } from "@/components/ui/controls/link";
import { type DriveView, isFiltered, isDefaultView, pathOf } from "./drive-view";

export function DriveTabs({ view, fleet }: { view: DriveView; fleet: DriveSummary | undefined }) {
  const tabs = [
    { label: "Need attention", count: fleet?.attention, href: pathOf({}), isShown: isDefaultView(view) },
    {
      label: "All",
      count: fleet?.drives,
      href: pathOf({ show: "all" }),
      isShown: !isDefaultView(view) && !isFiltered(view),
    },
  ];
  return (
    <nav aria-label="Which drives" className="flex rounded-lg border p-0.5">
      {tabs.map(({ label, count, href, isShown }) => (
        <Link
          key={label}
          href={href}
          scroll={false}
          aria-current={isShown ? "page" : undefined}
          className="rounded-md px-3 py-1 whitespace-nowrap text-muted hover:text-ink aria-[current]:bg-well aria-[current]:font-medium aria-[current]:text-ink"
        >
          {label} {count?.toLocaleString("en-US")}
        </Link>
      ))}
    </nav>
  );
}
