import type { FormEvent } from "react";

/**
 * A submit handler that passes a form's fields to a nuqs setter. An empty field becomes null, which removes it from the
 * URL.
 */
export const submitTo =
  (change: (fields: Record<string, string | null>) => unknown) => (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const fields = [...new FormData(event.currentTarget)];
    change(
      Object.fromEntries(fields.map(([name, value]) => [name, (typeof value === "string" && value.trim()) || null])),
    );
  };
