import clsx from "clsx";
import { Eye, Rabbit, Radio, WifiOff } from "lucide-react";
import { usePathname } from "next/navigation";
import { useIsLive, usePushed } from "../live/hooks";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Link } from "../ui/link";

const PAGES = {
  "/": "Fleet",
  "/operations": "Operations",
  "/pods": "Pods",
  "/taint-check": "Taint check",
  "/audit": "Audit",
};

function Navigation() {
  const path = usePathname();
  const { steps } = usePushed("overview");
  const unfinished = steps.running + steps.waiting + steps["needs-answer"];
  return (
    <nav className="flex overflow-x-auto max-md:order-last max-md:-mx-2 max-md:w-full max-md:grow">
      {Object.entries(PAGES).map(([href, label]) => (
        <Link
          key={href}
          href={href}
          aria-current={href === path ? "page" : undefined}
          className="flex h-10 items-center gap-1.5 border-b-2 border-transparent px-2 whitespace-nowrap text-muted -outline-offset-2 hover:text-ink aria-[current]:border-accent aria-[current]:text-ink md:h-12 md:px-3"
        >
          {label}
          {href === "/operations" && unfinished > 0 && (
            <span
              className={clsx(
                "rounded-full px-1.5 text-xs font-medium text-panel",
                steps["needs-answer"] ? "bg-warn" : "bg-accent",
              )}
            >
              {unfinished}
            </span>
          )}
        </Link>
      ))}
    </nav>
  );
}

export function Header({ name, canSignOut }: { name: string; canSignOut: boolean }) {
  const { cluster, readOnly, ready } = usePushed("overview");
  const live = useIsLive();
  return (
    <header className="sticky top-0 z-20 border-b bg-panel">
      <div className="mx-auto flex max-w-[100rem] flex-wrap items-center gap-x-3 px-4 sm:px-6">
        <div className="flex h-10 min-w-0 items-center gap-2 max-md:flex-1">
          <Rabbit aria-hidden className="size-5 shrink-0 text-accent" />
          <span className="text-muted max-sm:sr-only">Warren /</span>
          <span className="max-w-64 truncate font-semibold">{cluster}</span>
        </div>
        <Navigation />
        <div className="ml-auto flex items-center gap-3">
          {readOnly && (
            <Badge tone="muted" Icon={Eye}>
              Read-only
            </Badge>
          )}
          <output>
            {live ? (
              <Badge tone="good" Icon={Radio}>
                Live
              </Badge>
            ) : (
              <Badge tone="bad" Icon={WifiOff}>
                {ready ? "Stale" : "No data"}
              </Badge>
            )}
          </output>
          <span className="max-w-56 truncate text-muted max-lg:hidden">{name}</span>
          {canSignOut && (
            <form method="post" action="/auth/sign-out">
              <Button type="submit" look="quiet">
                Sign out
              </Button>
            </form>
          )}
        </div>
      </div>
    </header>
  );
}
