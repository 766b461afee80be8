import { Link } from "@/components/ui/controls/link";

export default function NotFound() {
  return (
    <main className="mx-auto max-w-md space-y-2 p-8">
      <h1 className="text-xl font-semibold">No such page</h1>
      <Link href="/">Go to the fleet</Link>
    </main>
  );
}
