import type { FormEvent } from "react";

/** A submit handler that hands a form's fields to a setter from nuqs. An empty field is null, and leaves the address. */
export const submitTo =
  (change: (fields: Record<string, string | null>) => unknown) => (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const fields = [...new FormData(event.currentTarget)];
    change(
      Object.fromEntries(fields.map(([name, value]) => [name, (typeof value === "string" && value.trim()) || null])),
    );
  };
