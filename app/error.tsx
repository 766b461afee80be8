"use client";
import { Button } from "@/components/ui/controls/button";

export default function PageError() {
  return (
    <main className="mx-auto max-w-md space-y-2 p-8">
      <h1 className="text-xl font-semibold">This page has failed</h1>
      <p>
        Operations that are under way go on. If it fails again, Warren&apos;s log or the browser&apos;s console has the
        cause.
      </p>
      <Button onClick={() => location.reload()}>Load it again</Button>
    </main>
  );
}
