import clsx from "clsx";
import { ChevronDown } from "lucide-react";
import { usePathname } from "next/navigation";
import { usePushed } from "@/components/live/hooks";
import { Link } from "@/components/ui/controls/link";
import { Menu, MenuItem } from "@/components/ui/controls/menu";

/**
 * `tab` says whether a page has its own tab always, or only on a wide screen. Where it has none, it is in the "More"
 * menu.
 */
const PAGES: { href: string; label: string; tab?: "always" | "wide" }[] = [
  { href: "/", label: "Fleet", tab: "always" },
  { href: "/jobs", label: "Jobs", tab: "always" },
  { href: "/operations", label: "Operations", tab: "always" },
  { href: "/drives", label: "Drives", tab: "wide" },
  { href: "/report", label: "Report", tab: "wide" },
  { href: "/audit", label: "Audit", tab: "wide" },
  { href: "/wall", label: "Wall" },
  { href: "/problems", label: "Closed problems" },
  { href: "/pods", label: "Terminating pods" },
  { href: "/taint-check", label: "Taint check" },
];

const TAB =
  "flex h-10 items-center gap-1.5 border-b-2 border-transparent px-2 whitespace-nowrap text-muted -outline-offset-2 hover:text-ink aria-[current]:border-accent aria-[current]:text-ink md:h-12 md:px-3";

function UnfinishedOperations() {
  const { steps, operations: count } = usePushed("overview");
  const tone = steps["needs-answer"] ? "bg-warn" : "bg-accent";
  return count > 0 && <span className={`rounded-full px-1.5 text-xs font-medium text-panel ${tone}`}>{count}</span>;
}

export function Navigation() {
  // File systems are a tab of the Jobs page.
  const path = usePathname().replace(/^\/storage$/, "/jobs");
  const here = PAGES.find(({ href }) => href === path || path.startsWith(`${href}/`));
  const current = (href: string) => (href === here?.href ? "page" : undefined);
  const more = (
    <button
      type="button"
      aria-label="More pages"
      className={clsx(
        TAB,
        here && !here.tab && "border-accent! text-ink!",
        here?.tab === "wide" && "max-lg:border-accent max-lg:text-ink",
      )}
    >
      More <ChevronDown aria-hidden className="size-3.5" />
    </button>
  );
  return (
    <nav className="flex max-md:order-last max-md:-mx-2 max-md:w-full max-md:grow">
      {PAGES.filter(({ tab }) => tab).map(({ href, label, tab }) => (
        <Link
          key={href}
          href={href}
          aria-current={current(href)}
          className={clsx(TAB, tab === "wide" && "max-lg:hidden")}
        >
          {label}
          {href === "/operations" && <UnfinishedOperations />}
        </Link>
      ))}
      <Menu trigger={more}>
        {PAGES.filter(({ tab }) => tab !== "always").map(({ href, label, tab }) => (
          <MenuItem key={href} asChild className={tab && "lg:hidden"}>
            <Link href={href} aria-current={current(href)} className="">
              {label}
            </Link>
          </MenuItem>
        ))}
      </Menu>
    </nav>
  );
}
