import { CircleHelp } from "lucide-react";
import { usePathname } from "next/navigation";
import { Link } from "@/components/ui/controls/link";

/** The page of the manual for each page of the dashboard, by the first segment of its path. */
const PARTS: Record<string, string> = {
  rabbits: "maintenance",
  jobs: "jobs",
  storage: "jobs",
  operations: "planned",
  drives: "hardware",
  report: "history",
  problems: "problems",
  audit: "audit",
  clusters: "clusters",
  pods: "shared-nodes",
  "taint-check": "shared-nodes",
};

export function ManualLink() {
  const page = usePathname().split("/")[1] ?? "";
  return (
    <Link
      href={page === "manual" ? "/manual" : `/manual/${PARTS[page] ?? "pages"}`}
      aria-label="Manual"
      title="The manual for this page"
      className="p-1 text-muted hover:text-ink"
    >
      <CircleHelp aria-hidden className="size-4" />
    </Link>
  );
}
