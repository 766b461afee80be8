import { headers } from "next/headers";
import { redirect } from "next/navigation";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import type { ReactNode } from "react";
import { LiveProvider } from "@/components/live/live-provider";
import { Shell } from "@/components/shell/shell";
import { runtime } from "@/lib/server/start-up/current";

export default async function DashboardLayout({ children }: { children: ReactNode }) {
  const visit = await runtime().visit(await headers());
  if (visit.error) redirect("/sign-in");
  return (
    <LiveProvider snapshot={visit.reply.snapshot}>
      <Shell name={visit.reply.name} canSignOut={!runtime().parts.access.isOpen}>
        <NuqsAdapter defaultOptions={{ history: "push" }}>{children}</NuqsAdapter>
      </Shell>
    </LiveProvider>
  );
}
