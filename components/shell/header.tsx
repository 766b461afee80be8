import { Eye, Rabbit } from "lucide-react";
import { usePushed } from "@/components/live/hooks";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/controls/button";
import { Person } from "@/components/ui/text/person";
import { forgetToken } from "@/components/wall/lasting-sign-in";
import { ClusterSwitch } from "./cluster-switch";
import { Liveness } from "./liveness";
import { ManualLink } from "./manual-link";
import { Navigation } from "./navigation";

export function Header({ name, canSignOut }: { name: string; canSignOut: boolean }) {
  const { readOnly } = usePushed("overview");
  return (
    <header className="sticky top-0 z-20 border-b bg-panel print:static print:[&_:is(nav,form)]:hidden">
      <div className="mx-auto flex max-w-[100rem] flex-wrap items-center gap-x-3 px-4 sm:px-6">
        <div className="flex h-10 min-w-0 items-center gap-2 max-md:flex-1">
          <Rabbit aria-hidden className="size-5 shrink-0 text-accent" />
          <span className="text-muted max-sm:sr-only">Warren /</span>
          <ClusterSwitch />
        </div>
        <Navigation />
        <div className="ml-auto flex items-center gap-3">
          {readOnly && (
            <Badge tone="muted" Icon={Eye}>
              Read-only
            </Badge>
          )}
          <ManualLink />
          <Liveness />
          <span className="max-w-72 text-muted max-lg:hidden">
            <Person name={name} />
          </span>
          {canSignOut && (
            <form method="post" action="/auth/sign-out" onSubmit={forgetToken}>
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
